"""A piece of an instruction file that can be taken out."""

from dataclasses import dataclass
from typing import Literal

from rulerent.core.rule import Span

Grain = Literal["section", "rule", "sentence"]
Kind = Literal["item", "paragraph", "row", "quote", "code", "element", "import", "section", "sentence"]


@dataclass(frozen=True)
class ProseRule:
    id: str
    span: Span
    """UTF-8 byte offsets of `text`, without the last line ending."""
    chars: tuple[int, int]
    """The same place, as indexes into the file's text."""
    line: int
    end_line: int
    """Counted from 1 by line feeds, as git and grep do."""
    text: str
    sections: tuple[str, ...]
    """The headings and `<tags>` above it, outermost first."""
    kind: Kind
    grain: Grain
    lead_in: int | None = None
    """The line of the text, such as "Never do these:", that gives this item or row its meaning."""
