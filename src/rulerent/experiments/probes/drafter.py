"""The drafts for one rule, from attempt to attempt."""

import json
import tomllib
from collections.abc import Sequence
from itertools import count as counter

from rulerent.core.errors import InputError
from rulerent.core.hints import excerpt
from rulerent.core.probe import Probe
from rulerent.core.prose import PileRule
from rulerent.core.reply import Answer, NoReply
from rulerent.corpus.probes import parse_probes, probes_toml
from rulerent.corpus.probes.reading import PREDICATES
from rulerent.experiments.probes.check import probe_faults
from rulerent.experiments.probes.harvest import Entry, harvest
from rulerent.experiments.probes.prompt import SAMPLE_ASK, drafting_prompt
from rulerent.syntax.toml_tables import TomlFile

_TAKEN_FROM_MODEL = ("ask", *PREDICATES, "good", "bad", "task")
"""Never `check`, which is a command that would be run."""
_MOST_COMPLAINTS = 5


class Drafter:
    def __init__(
        self,
        rule: PileRule,
        wanted: int,
        author: str,
        existing: Sequence[Probe],
        ids: set[str],
        *,
        tasks: bool,
    ) -> None:
        """`ids` are those in use. It adds its own."""
        self.rule = rule
        self.probes: list[Probe] = []
        self.unfit: str | None = None
        self.complaints: list[str] = []
        self._wanted, self._author, self._ids, self._tasks = wanted, author, ids, tasks
        self._asks = [probe.ask for probe in existing]

    @property
    def is_open(self) -> bool:
        return self.unfit is None and len(self.probes) < self._wanted

    @property
    def prompt(self) -> str:
        missing, complaints = self._wanted - len(self.probes), self.complaints[:_MOST_COMPLAINTS]
        return drafting_prompt(self.rule, missing, tasks=self._tasks, kept=self._asks, complaints=complaints)

    def hear(self, answer: Answer) -> None:
        if isinstance(answer, NoReply):
            self.complaints = self.complaints or [f"There was no reply: {answer.detail}"]
            return
        entries = harvest(answer.text)
        drafts = [entry for entry in entries if "ask" in entry]
        self.complaints = []
        for draft in drafts:
            if self.is_open and (complaint := self._take(draft)):
                self.complaints.append(f"{excerpt(draft['ask'])}: {complaint}")
        if entries and not drafts:
            self.unfit = " ".join(str(entries[0]["unfit"]).split())[:300]
        elif not entries:
            cut = " It was cut off: be brief." if answer.cut_off else ""
            self.complaints = [f'The reply held no valid JSON test with an "ask".{cut}']

    def _take(self, draft: Entry) -> str | None:
        """Keeps the draft, or says what is wrong with it. A warning is enough to turn one down."""
        if draft.get("check"):
            return 'a test may not have a "check" command. Leave it out.'
        if draft.get("task") and not self._tasks:
            return 'a test may not be a "task". Ask for text.'
        try:
            probe = self._read(draft)
        except InputError as error:
            return str(error)
        if probe.ask == SAMPLE_ASK:
            return "that is the sample, which tests another rule."
        if probe.ask.casefold() in map(str.casefold, self._asks):
            return "that request exists already."
        if fault := next(probe_faults(probe, [self.rule]), None):
            return f"{fault.consequence} {fault.remedy} The predicate was {json.dumps(draft['pass_if'])}"
        self.probes.append(probe)
        self._ids.add(probe.id)
        self._asks.append(probe.ask)
        return None

    def _read(self, draft: Entry) -> Probe:
        table = {key: draft[key] for key in _TAKEN_FROM_MODEL if key in draft}
        table |= {"id": free_id(self.rule, self._ids), "rule": self.rule.id, "drafted_by": self._author}
        found = parse_probes(TomlFile("", "", {"probe": [table]}, "bad-probe"))
        if not found or not _survives_writing(found[0]):
            raise InputError("it is empty, or holds a null or a broken character.", slug="bad-probe")
        return found[0]


def free_id(rule: PileRule, ids: set[str]) -> str:
    return next(name for number in counter(1) if (name := f"{rule.id}-{number}") not in ids)


def _survives_writing(probe: Probe) -> bool:
    """JSON can hold what TOML cannot, and one such draft would spoil the whole file."""
    text = probes_toml([probe])
    try:
        return parse_probes(TomlFile("", text, tomllib.loads(text), "bad-probe")) == [probe]
    except (tomllib.TOMLDecodeError, InputError):
        return False
