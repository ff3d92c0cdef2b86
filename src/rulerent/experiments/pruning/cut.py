"""A rule that may go, and the files without such rules."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rulerent.core.pruning import Removal
from rulerent.core.rule import Rule, Span
from rulerent.syntax.prose import ProseRule, without
from rulerent.syntax.rule_file import RuleFile

Pruned = dict[Path, tuple[bytes, bytes | None]]
"""Each real file, before and after. None for one that goes."""


@dataclass(frozen=True)
class ProseFile:
    content: bytes


@dataclass(eq=False)
class Cut:
    removal: Removal
    real: Path
    """A patch cannot go through a symlink."""
    file: RuleFile | ProseFile
    rule: Rule | ProseRule
    needs: list["Cut"] = field(default_factory=list)
    """It may go only along with these."""
    stand_ins: list[tuple[Path, Span]] = field(default_factory=list)
    """What does its work once it is gone. If there are any, one must stay."""

    @property
    def place(self) -> tuple[Path, Span]:
        return self.real, self.rule.span

    @property
    def is_prose(self) -> bool:
        return isinstance(self.file, ProseFile)

    def overlaps(self, real: Path, span: Span) -> bool:
        return self.real == real and self.rule.span.overlaps(span)


def pruned(cuts: Iterable[Cut]) -> Pruned:
    by_file: dict[Path, list[Cut]] = {}
    for cut in cuts:
        by_file.setdefault(cut.real, []).append(cut)
    return {real: (own[0].file.content, _without(own)) for real, own in sorted(by_file.items())}


def _without(cuts: Sequence[Cut]) -> bytes | None:
    file = cuts[0].file
    if isinstance(file, ProseFile):
        return without(file.content.decode(), prose_rules(cuts)).encode()
    # The same file may have been read for a policy and for the scan, so rules are matched by their place.
    spans = {cut.rule.span for cut in cuts}
    return file.without([rule for rule in file.rules if rule.span in spans])


def prose_rules(cuts: Iterable[Cut]) -> list[ProseRule]:
    return [cut.rule for cut in cuts if isinstance(cut.rule, ProseRule)]


def self_contained(cuts: Sequence[Cut]) -> list[Cut]:
    """Less those that need a cut which is not among them."""
    kept = list(cuts)
    while lacking := {cut for cut in kept if any(other not in kept for other in cut.needs)}:
        kept = [cut for cut in kept if cut not in lacking]
    return kept
