"""One generated input, and what each kind of policy offers to make them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from rulerent.core.case import Input
from rulerent.core.rule import Rule
from rulerent.experiments.suggest.frames import Frame


@dataclass(frozen=True)
class Candidate:
    frame: Frame
    text: str
    """What the rule's pattern is seen to match."""

    @property
    def input(self) -> Input:
        return self.frame.holding(self.text)

    @property
    def worded(self) -> str:
        return self.frame.worded(self.text)


class Generator(Protocol):
    def likely(self, rule: Rule, proven: Sequence[Candidate]) -> Iterator[Candidate]:
        """The most promising and readable first. `proven` made the rule's neighbours fire."""

    def everywhere(self, rule: Rule) -> Iterator[Candidate]:
        """Its plainest text in each field that the policy may read."""

    def branches(self, rule: Rule, frame: Frame) -> list[list[Candidate]] | None:
        """For each alternative and optional part, inputs that go through it. None if some are not known."""

    def hostile(self, rule: Rule, frame: Frame, partners: Sequence[Rule]) -> Iterator[Candidate]:
        """Inputs at the edges of the pattern, where its partners are likeliest to differ."""

    def rivals(self, rule: Rule, candidate: Candidate) -> list[Rule]:
        """The other rules that seem to match."""
