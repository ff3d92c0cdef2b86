"""Copies the example project out."""

from pathlib import Path

from rulerent.core.errors import InputError

_EXAMPLE = Path(__file__).parent.parent / "example"


def copy_example(target: Path) -> None:
    """It is stored under names that no agent or tool loads, and gets its real ones here."""
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        message = (
            f"{target} is not empty, and the example would overwrite it. Name a new folder, or sweep this "
            "one with `rulerent ablate -C`."
        )
        raise InputError(message, slug="not-empty")
    try:
        target.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        message = f"{target} cannot be made ({error.strerror}). Name another folder."
        raise InputError(message, slug="no-folder") from None
    for source in sorted(path for path in _EXAMPLE.rglob("*") if path.is_file()):
        parts = [part.replace("dot-", ".", 1) for part in source.relative_to(_EXAMPLE).parts]
        destination = target.joinpath(*parts[:-1], parts[-1].removesuffix(".in"))
        destination.parent.mkdir(parents=True, exist_ok=True)
        destination.write_bytes(source.read_bytes())
