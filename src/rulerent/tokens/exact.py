"""Token counts from a model's own tokenizer.json."""

from collections.abc import Callable
from pathlib import Path

from rulerent.core.errors import InputError
from rulerent.core.weight import Tokens
from rulerent.disk.extras import missing_extra


def load_tokenizer(path: Path) -> Callable[[str], Tokens]:
    try:
        from tokenizers import Tokenizer
    except ImportError:
        raise missing_extra("tokenizer", "--tokenizer") from None
    if not path.is_file():
        raise _unusable(path, "It is not a file")
    try:
        tokenizer = Tokenizer.from_file(str(path))
    except Exception as error:  # The library raises no narrower type.
        raise _unusable(path, f"It is not a tokenizer ({error})") from None
    # A file may carry its model's limits, which would make every long text equally long.
    tokenizer.no_truncation()
    tokenizer.no_padding()

    def count(text: str) -> Tokens:
        try:
            number = len(tokenizer.encode(text.encode(errors="replace").decode(), add_special_tokens=False))
        except Exception as error:
            raise _unusable(path, f"It cannot encode this text ({error})") from None
        return Tokens(number, number, number)

    return count


def _unusable(path: Path, why: str) -> InputError:
    return InputError(
        f"{why}, so nothing was counted. Give a model's tokenizer.json, or leave it out for an estimate.",
        slug="bad-tokenizer",
        file=str(path),
    )
