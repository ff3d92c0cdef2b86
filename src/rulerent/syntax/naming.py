"""Rule ids."""

import re
import unicodedata
from collections import Counter

_LONGEST = 40


def slug(text: str) -> str:
    """A readable name for a pattern, from the words in it."""
    text = re.sub(r"\\[a-zA-Z][*+?]?", " ", text)
    plain = re.sub(r"\[\[:\w+:\]\]|\[\^?[^\]]*\]|\(\?[a-z]*[:)=!]|\(\?<[=!]|\{[\d,]+\}", " ", text)
    parts = list(dict.fromkeys(re.findall(r"[^\W_]+", plain.lower()) or re.findall(r"[^\W_]+", text.lower())))
    if not parts:
        symbols = re.sub(r"[\\\s]", "", text)[:4]
        parts = [
            unicodedata.name(symbol, "sign")
            .lower()
            .replace("solidus", "slash")
            .replace("full stop", "dot")
            .split()[0]
            for symbol in symbols
        ]
    name = parts[0][:_LONGEST] if parts else "rule"
    for part in parts[1:]:
        if len(name) + len(part) >= _LONGEST:
            break
        name += f"-{part}"
    return name


class Namer:
    """Hands out ids in file order. Equal ones take `~2`, `~3`."""

    def __init__(self) -> None:
        self._seen: Counter[str] = Counter()

    def id_for(self, name: str) -> str:
        # An escape in a name can stand for half a character, which no file or terminal takes.
        name = name.encode(errors="replace").decode()
        self._seen[name] += 1
        return name if self._seen[name] == 1 else self.id_for(f"{name}~{self._seen[name]}")
