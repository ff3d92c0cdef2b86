"""Every answer of one version of a study, judged."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

from rulerent.core.effect import Arm
from rulerent.core.outcome import Judged, Mark, Unscored
from rulerent.core.reply import Reply
from rulerent.core.study_result import Doubt
from rulerent.corpus.probes import Probe, judge, split_numbered
from rulerent.experiments.study.prompts import Slot, StudyCall, prescribed
from rulerent.experiments.study.replies import RawReply
from rulerent.experiments.study.scoring.canary_marks import CanaryMarks
from rulerent.experiments.study.version import Version
from rulerent.stats.grid import Grid, grid_of


@dataclass(frozen=True)
class _Entry:
    round: int
    item: Probe
    mark: Mark | None = None
    """None where the call has no reply yet."""
    text: str = ""
    why: str = ""
    """Set where it may have failed because of a canary."""


class Sheet:
    """A reply is looked up by the hash of its prompt, so none that another prompt drew gets in."""

    def __init__(self, version: Version, replies: Mapping[Slot, RawReply]) -> None:
        self.version = version
        self.design = version.design
        self.calls = prescribed(version)
        self.replies = [(call, replies[call.slot]) for call in self.calls if call.slot in replies]
        self.complete = len(self.replies) == len(self.calls)
        self._entries = {cell.name: list(self._judged(cell.name, replies)) for cell in self.design.cell}

    def items(self, cell: str, measure: str) -> list[Probe]:
        """The probes or canaries that a measure counts in this cell."""
        if measure == "canaries":
            given = self.design.canaries_of(self.design.cell_named(cell))
            return [canary for canary in self.version.canaries if canary.id in given]
        return [probe for probe in self.version.probes if measure in ("all", probe.declared_class)]

    def grid(self, cell: str, items: Sequence[Probe], *, lenient: bool = False) -> Grid:
        """A row for each round. A canary has a column for each call of the round.

        `lenient` passes the answers that may have failed because of a canary.
        """
        rows: list[list[bool | None]] = [[] for _ in range(self.design.rounds)]
        for entry in self._of(cell, items):
            passed = entry.mark.passed if isinstance(entry.mark, Judged) else None
            rows[entry.round - 1].append(True if lenient and entry.why else passed)
        return grid_of(rows)

    def tally(self, cell: str, items: Sequence[Probe]) -> Arm:
        return reduce(Arm.plus, (entry.mark for entry in self._of(cell, items) if entry.mark), Arm())

    def doubts(self) -> Iterator[Doubt]:
        for cell, entries in self._entries.items():
            for entry in entries:
                mark, where = entry.mark, (cell, entry.round, entry.item.id)
                if isinstance(mark, Unscored):
                    yield Doubt(*where, None, mark.detail, entry.text)
                elif mark and mark.borderline:
                    yield Doubt(*where, mark.passed, entry.why or "its probe calls it borderline", entry.text)

    def _of(self, cell: str, items: Sequence[Probe]) -> Iterator[_Entry]:
        # By identity, since a canary may have the name of a probe.
        wanted = set(map(id, items))
        return (entry for entry in self._entries[cell] if id(entry.item) in wanted)

    def _judged(self, cell: str, replies: Mapping[Slot, RawReply]) -> Iterator[_Entry]:
        canaries = self.items(cell, "canaries")
        marks = CanaryMarks(canaries)
        for call in (call for call in self.calls if call.cell == cell):
            probes = [probe for probe in self.version.probes if probe.id in call.probes]
            if call.slot not in replies:
                yield from (_Entry(call.round, item) for item in (*probes, *canaries))
                continue
            reply = replies[call.slot].reply
            yield from _answers(call, probes, reply, marks)
            yield from (_Entry(call.round, canary, judge(canary, reply), reply.text) for canary in canaries)


def _answers(call: StudyCall, probes: Sequence[Probe], reply: Reply, marks: CanaryMarks) -> Iterator[_Entry]:
    answers = split_numbered(reply, [probe.ask for probe in probes]) if len(probes) > 1 else [reply]
    for number, (probe, answer) in enumerate(zip(probes, answers, strict=True), 1):
        if answer is None:
            missing = Unscored("indeterminate", f"the reply has no answer {number} that can be told apart")
            yield _Entry(call.round, probe, missing, reply.text)
        else:
            mark, why = marks.judge(probe, answer)
            yield _Entry(call.round, probe, mark, answer.text, why)
