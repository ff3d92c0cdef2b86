"""Front matter as the agents read it, which is more forgiving than YAML."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from rulerent.core.pile import CharRange, Fate, Omission
from rulerent.syntax.prose.front_matter import front_matter

# Claude Code ends the block at the next three dashes, even in the middle of a line.
_LOOSE_BLOCK = re.compile(r"\ufeff?---[^\S\n]*\n(.*?)---", re.S)
_ENTRY = re.compile(r"^([A-Za-z_-]+):[ \t]+(\S(?:.*[^ \t\r\n])?)[ \t\r]*$", re.M)
_SPECIAL = re.compile(r"[{}\[\]*&#!|>%@`]|: ")
_LARGEST = 100_000


@dataclass(frozen=True)
class Header:
    source: str = ""
    """The file up to where its body starts."""
    fields: Mapping[object, object] = field(default_factory=dict)
    valid: bool = True
    """False if there is a block and nothing can be made of it."""

    @property
    def end(self) -> int:
        return len(self.source)

    @property
    def omitted(self) -> list[Omission]:
        return [Omission(0, self.end, Fate.STRIPPED, "front matter")] if self.source else []

    def text(self, key: str) -> str:
        value = self.fields.get(key)
        return "" if value is None or isinstance(value, list | dict) else str(value).strip()

    def is_on(self, key: str) -> bool:
        return self.text(key).lower() in ("true", "yes", "on", "1")

    def globs(self, key: str) -> list[str]:
        """From a list or from one string with commas, but for those in braces."""
        value = self.fields.get(key)
        texts = [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]
        globs = (glob.strip() for text in texts for glob in re.findall(r"(?:\{[^{}]*\}|[^,])+", text))
        return [glob for glob in globs if glob]

    def span(self, key: str) -> CharRange | None:
        """The key's value, with the lines that carry it on."""
        found = re.search(rf"^{re.escape(key)}[ \t]*:[ \t]*(.*(?:\s*\n[ \t]+\S.*)*)", self.source, re.M)
        return found.span(1) if found else None


def read_header(source: str, *, loose: bool = False) -> Header:
    """`loose` finds its end as Claude Code does."""
    if loose and (block := _LOOSE_BLOCK.match(source)):
        inner, end = block[1], block.end()
    elif not loose and (matter := front_matter(source)):
        inner, end = matter.source, matter.end
    else:
        return Header()
    whole = source[: len(source) - len(source[end:].lstrip())]
    fields = mapping_in(inner)
    fields = mapping_in(_repaired(inner)) if fields is None else fields
    return Header(whole, valid=False) if fields is None else Header(whole, fields)


def _repaired(text: str) -> str:
    """The second try: values that hold YAML's own marks are taken as they stand, and tabs as spaces."""

    def quoted(entry: re.Match[str]) -> str:
        key, value = entry.groups()
        is_sound = value[0] in "\"'[|>" and mapping_in(entry[0]) is not None
        return (
            entry[0]
            if is_sound or not _SPECIAL.search(value)
            else f"{key}: {json.dumps(value, ensure_ascii=False)}"
        )

    return re.sub(r"^\t+", lambda tabs: "  " * len(tabs[0]), _ENTRY.sub(quoted, text), flags=re.M)


def mapping_in(text: str) -> Mapping[object, object] | None:
    """None where the text is no YAML mapping."""
    import yaml

    # The fast loader overflows the C stack on deep nesting, where the slow one raises.
    is_flat = sum(map(text.count, ("[", "{", "- ", "? "))) < 500
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader) if is_flat else yaml.SafeLoader
    try:
        document = yaml.load(text[:_LARGEST], loader)
    # A tag that does not fit its value, as in `!!bool x`, raises whatever its conversion does.
    except (yaml.YAMLError, ValueError, LookupError, AttributeError, OverflowError, RecursionError):
        return None
    if document is None:
        return {}
    return document if isinstance(document, dict) else None
