"""Which call of a study a reply from elsewhere answers."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import quote, unquote

from rulerent.core.hints import did_you_mean
from rulerent.experiments.study.prompts import StudyCall, prescribed
from rulerent.experiments.study.version import Study

_AFTER_CELL = r"[-_./ ]+(?:round|r)?[-_ ]?(?P<round>\d{1,6})(?:[-_./ ](?P<probe>[^@]+))?(?:@(?P<prompt>\w+))?"


@dataclass(frozen=True)
class Address:
    cell: str
    round: int
    probe: str | None = None
    prompt: str | None = None


class NoSuchCall(Exception):
    """Its message gives the cause and the remedy."""


def in_a_name(probe: str | None) -> str:
    """An id is any text, and one with slashes would lead a file out of its folder."""
    return quote(probe or "", safe="")


class Addresses:
    def __init__(self, study: Study) -> None:
        self._calls: dict[tuple[str, int], dict[str, StudyCall]] = defaultdict(dict)
        for version in study.versions:
            for call in prescribed(version):
                self._calls[call.cell, call.round][call.prompt] = call
        self._cells = list(dict.fromkeys(cell.name for each in study.versions for cell in each.design.cell))
        self._alone = len(study.current.probes) == 1

    def probe_of(self, call: StudyCall) -> str | None:
        """None where the cell and the round say it all."""
        return None if len(call.probes) > 1 or self._alone else call.probes[0]

    def file_name(self, call: StudyCall) -> str:
        probe = self.probe_of(call)
        name = "-".join(filter(None, (call.cell, str(call.round), in_a_name(probe))))
        is_plain = len(self._matching(Address(call.cell, call.round, probe))) == 1
        return f"{name}.txt" if is_plain else f"{name}@{call.prompt}.txt"

    def call_at(self, address: Address) -> StudyCall:
        cell, number = address.cell, address.round
        if cell not in self._cells:
            hint = did_you_mean(cell, self._cells)
            raise NoSuchCall(f"the study has no cell {cell!r}.{hint} Choose from {', '.join(self._cells)}.")
        if (cell, number) not in self._calls:
            last = max(each for name, each in self._calls if name == cell)
            raise NoSuchCall(f"the study has no round {number}. Its rounds go from 1 to {last}.")
        calls = self._matching(address)
        if len(calls) == 1:
            return calls[0]
        if calls:
            raise NoSuchCall(
                f"an amendment changed the prompt of cell {cell}, so this reply could answer either. "
                f"Give its hash as `prompt`, or after an @ in the file's name: "
                f"{', then '.join(call.prompt for call in calls)}."
            )
        if self._matching(Address(cell, number, address.probe)):
            raise NoSuchCall(f"{address.prompt} is not the hash of this call's prompt. See `--prompts OUT`.")
        alone = [call.probes[0] for call in self._calls[cell, number].values() if len(call.probes) == 1]
        if not alone:
            raise NoSuchCall("this study asks all probes in one call. Give the whole reply, and no probe.")
        raise NoSuchCall(f"this study asks one probe a call. Name one of {', '.join(dict.fromkeys(alone))}.")

    def call_named(self, stem: str) -> StudyCall:
        """By a file's name. The cells `dose` and `dose-10` give a name two readings: one must hold."""
        calls = []
        error = NoSuchCall(
            "its name gives no cell and round. Name it CELL-ROUND.txt, or CELL-ROUND-PROBE.txt where probes "
            f"are asked one by one. The cells are {', '.join(self._cells)}."
        )
        for address in self._readings(stem):
            try:
                calls.append(self.call_at(address))
            except NoSuchCall as found:
                error = found
        if len(calls) > 1:
            raise NoSuchCall(f"its name fits the cells {calls[0].cell} and {calls[1].cell}. Import JSONL.")
        if not calls:
            raise error
        return calls[0]

    def _readings(self, stem: str) -> Iterator[Address]:
        for cell in sorted(self._cells, key=len):
            if found := re.fullmatch(f"(?i:{re.escape(cell)}{_AFTER_CELL})", stem):
                yield Address(
                    cell, int(found["round"]), found["probe"] and unquote(found["probe"]), found["prompt"]
                )

    def _matching(self, address: Address) -> list[StudyCall]:
        calls = self._calls.get((address.cell, address.round), {}).values()
        return [
            call
            for call in calls
            if address.prompt in (None, call.prompt)
            and (call.probes == (address.probe,) if address.probe else self.probe_of(call) is None)
        ]
