"""The file that is being read, and the rows that a format's reader finds in it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from rulerent.core.errors import InputError


@dataclass(slots=True)
class Row:
    """One case as written, not yet checked."""

    line: int
    values: Mapping[str, object]


@dataclass(slots=True)
class Block:
    """Rows that each fill one line, from `line` on. No string in them holds half of a surrogate pair."""

    line: int
    rows: Sequence[Mapping[str, object]]

    def __iter__(self) -> Iterator[Row]:
        return (Row(line, values) for line, values in enumerate(self.rows, self.line))


@dataclass
class Source:
    """A corpus file, as messages name it."""

    name: str
    _doubts: dict[str, list[int]] = field(default_factory=dict)

    def error(self, message: str, slug: str, line: int | None = None) -> InputError:
        return InputError(message, slug=slug, file=self.name, line=line)

    def warn(self, message: str, line: int) -> None:
        self._doubts.setdefault(message, []).append(line)

    @property
    def warnings(self) -> list[str]:
        """Each message once, at the first line that it applies to."""
        found = []
        for message, lines in self._doubts.items():
            count = len(set(lines))
            found.append(f"{self.name}:{min(lines)}: {message}" + (f" ({count} lines)" if count > 1 else ""))
        return found
