"""One pattern of a rule, taken apart.

An alternative is switched off by putting text that never matches in front of it. Deleting it could leave an
empty alternative, renumber a group, or turn what follows into an option of grep or a YAML list.
"""

import re
import warnings
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property

from rulerent.core.rule import Span
from rulerent.syntax import words
from rulerent.syntax.alternatives.branches import Alternation, Branch, groups_of
from rulerent.syntax.alternatives.spelling import Dialect, Spelling
from rulerent.syntax.patterns.readings import HOLE, readings
from rulerent.syntax.site import NEVER, Insertion

_NEVER_WITHOUT_WIDTH = "(?!)"


@dataclass(eq=False)
class Part:
    text: str
    line: int
    column: int
    widens: bool
    """It stands in a negation, so the pattern matches more without it."""
    off: Insertion
    branch: Branch
    alternations: list[list["Part"]] = field(default_factory=list, repr=False)
    """The parts of each group of its pattern."""

    @cached_property
    def rivals(self) -> list["Part"]:
        """With these off, whatever goes through its group, or a group around it, goes through it."""
        return [rival for parts in self.alternations for rival in _rivals(self, parts)]


class Pattern:
    def __init__(self, path: str, source: bytes, spelling: Spelling, dialect: Dialect) -> None:
        self._path, self._source, self._spelling, self._dialect = path, source, spelling, dialect
        self.certain = spelling.certain
        self.text = spelling.text
        operators = "".join("_" if char.inert else char.value for char in spelling.chars)
        self._groups = groups_of(operators, dialect, spelling.verbose)
        alternations = [parts for group in self._groups if len(parts := self._parts_of(group)) > 1]
        self.parts = sorted((part for parts in alternations for part in parts), key=lambda one: one.off.at)
        for part in self.parts:
            part.alternations = alternations

    def without(self, parts: Collection[Part]) -> str:
        """The pattern as the regex engine gets it."""
        result = self.text
        for part in sorted(parts, key=lambda one: -one.branch.start):
            result = result[: part.branch.start] + part.off.text + result[part.branch.start :]
        return result

    def refusal(self, part: Part) -> str | None:
        """Why the pattern would not compile without the part, where Python's engine can tell."""
        if self._dialect != "perl" or isinstance(before := self._compiled(self.text), str):
            return None
        after = self._compiled(self.without([part]))
        if isinstance(after, str):
            return after
        return (
            None if (after.groups, after.groupindex) == (before.groups, before.groupindex) else "groups move"
        )

    def seems_to_need(self, part: Part, text: str) -> bool:
        """Whether the pattern matches the text by way of this part, as far as reading it can tell."""
        if self._dialect == "glob":
            return _matches(self.text[part.branch.start : part.branch.end], text)
        prefix = "(?x)" if self._spelling.verbose else ""
        alone, without = (prefix + self.without(off) for off in (part.rivals, [*part.rivals, part]))
        return _matches(alone, text) and not _matches(without, text)

    @property
    def looks_like_regex(self) -> bool:
        """Plainly so, and in this dialect. `a | b` is more likely a pipeline, and `a\\|b` may be either."""
        top = self._groups[0]
        spaced = any(self.text[bar.start - 1 : bar.end + 1] in (" | ", " ||") for bar in top.bars)
        last = self.text[top.branches[-1].start :]
        is_other = not top.verbose and (spaced or (bool(top.bars) and words.looks_like_prose(last)))
        return self._dialect != "basic" and words.looks_like_regex(self.text) and not is_other

    def idle_additions(self, parts: Collection[Part]) -> list[Insertion]:
        """Before each part, an alternative that matches nothing. That spoils any string but a regex."""
        return [self._addition(part.branch, NEVER) for part in parts if part.off.text == NEVER]

    @property
    def greedy_addition(self) -> Insertion:
        """One more alternative, which matches everything if this is a regex."""
        filled = [branch for branch in self._groups[0].branches if branch.start < branch.end]
        return self._addition(filled[-1], ".*")

    def _addition(self, before: Branch, alternative: str) -> Insertion:
        bar = next(bar for group in self._groups for bar in group.bars)
        chars = self._spelling.chars
        spelt = "".join(self._raw(char.start, char.end) for char in chars[bar.start : bar.end])
        return Insertion(self._path, self._offset(before), alternative + spelt)

    def _offset(self, branch: Branch) -> int:
        chars = self._spelling.chars
        later = (chars[at] for at in range(branch.start, len(chars)))
        return next((char.start for char in later if char.writable), chars[-1].end)

    def _parts_of(self, group: Alternation) -> list[Part]:
        parts = []
        for branch in group.branches if group.bars else ():
            own = self.text[branch.start : branch.end]
            # `"$OTHERS|more"` and `"|more"` add to a pattern that is written elsewhere.
            if not own.strip(HOLE) and (own or (group.is_top and not self.certain)):
                continue
            at = self._offset(branch)
            line_start = self._source.rfind(b"\n", 0, at) + 1
            parts.append(
                Part(
                    self._shown(branch),
                    line=self._source.count(b"\n", 0, at) + 1,
                    column=len(self._raw(line_start, at)) + 1,
                    widens=group.negative,
                    off=Insertion(self._path, at, _NEVER_WITHOUT_WIDTH if group.behind else NEVER),
                    branch=branch,
                )
            )
        return parts

    def _shown(self, branch: Branch) -> str:
        shown = ""
        for char in self._spelling.chars[branch.start : branch.end]:
            written = self._raw(char.start, char.end)
            if char.value == HOLE:
                shown += written if char.writable else f"{{{written}}}"
            else:
                shown += written if char.inert else char.value.encode(errors="replace").decode()
        return shown

    def _raw(self, start: int, end: int) -> str:
        return self._source[start:end].decode(errors="replace")

    def _compiled(self, pattern: str) -> re.Pattern[str] | str:
        try:
            with warnings.catch_warnings(action="ignore"):
                return re.compile(pattern, re.VERBOSE if self._spelling.verbose else 0)
        except (re.error, OverflowError, RecursionError) as error:
            return str(error)


def _rivals(part: Part, alternation: list[Part]) -> list[Part]:
    inner = Span(part.branch.start, part.branch.end)
    around = [one for one in alternation if Span(one.branch.start, one.branch.end).holds(inner)]
    return [one for one in alternation if one not in around] if around else []


def _matches(pattern: str, text: str) -> bool:
    return any(reading.matches(text) for reading in readings(pattern)[:1])
