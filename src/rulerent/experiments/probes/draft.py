"""Drafts probes for the rules that have none: with a model, or as stubs."""

import math
from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from rulerent.core import counting
from rulerent.core.errors import InputError
from rulerent.core.plan import Plan
from rulerent.core.probing import Draft, ProbeCheck
from rulerent.core.prose import PileRule
from rulerent.core.request import Request
from rulerent.corpus.probes.files import read_probe_files
from rulerent.experiments.calls import Call, Scheduler, Terms, estimate_calls, open_scheduler
from rulerent.experiments.probes.check import Paths, check_against
from rulerent.experiments.probes.drafter import Drafter
from rulerent.experiments.probes.fault import Fault
from rulerent.experiments.probes.naming import RuleIndex
from rulerent.experiments.probes.review_file import ReviewFile
from rulerent.experiments.progress import Progress
from rulerent.models.kinds import make_model
from rulerent.models.model import Model
from rulerent.project.prose_project import ProseProject

ATTEMPTS = 3
_EXPECTED_ATTEMPTS = 1.5
"""An assumption, for the plan alone."""
_TOKENS_A_PROBE = 400


def draft_probes(
    project: str | PathLike[str] = ".",
    *,
    model: str | None = None,
    stubs: bool = False,
    rule: str | None = None,
    count: int = 3,
    output: str | PathLike[str] | None = None,
    seed: int | None = None,
    outside: Paths = (),
    terms: Terms | None = None,
    progress: Progress | None = None,
) -> Draft:
    """It writes stubs if told to, or if no model is named. `rule` gets more probes even if it has some."""
    if count < 1:
        raise InputError(f"`count` is {count}, so nothing would be drafted. Give 1 or more.", slug="usage")
    opened = ProseProject(project, model=model, outside=outside)
    existing = read_probe_files(opened.root, opened.config.probes, missing_ok=True).sound()
    check = check_against(opened.pile, existing)
    rules = _chosen(RuleIndex(opened.pile), check, rule)
    draft = Draft(rules, warnings=check.pile_warnings)
    if not rules:
        return draft
    file = ReviewFile(opened, Path(output) if output else None)
    if stubs or opened.config.model is None:
        file.write_stubs(rules, count, {probe.id for probe in existing})
    else:
        author = make_model(opened.config, opened.root, opened.cwd, opened.skip)
        draft = _Session(author, check, rules, count, seed or 0).run(
            draft, opened.root, terms or Terms(), progress
        )
        if not draft.of_rule:
            return draft
        file.write_drafts((each, draft.of_rule[each.id]) for each in rules if each.id in draft.of_rule)
    return replace(draft, file=file.name, is_loaded=file.is_loaded)


def _chosen(index: RuleIndex, check: ProbeCheck, name: str | None) -> tuple[PileRule, ...]:
    if name is None:
        return tuple(rule for rule in check.unprobed if not index.lead_in_fault(rule))
    found = index.find(name)
    if isinstance(found, Fault):
        raise InputError(f"{found.consequence} {found.remedy}", slug=found.code)
    return (found,)


class _Session:
    def __init__(
        self, model: Model, check: ProbeCheck, rules: Sequence[PileRule], count: int, seed: int
    ) -> None:
        self._model, self._count, self._seed = model, count, seed
        card, ids = model.card, {probe.id for probe in check.probes}
        self._drafters = [
            Drafter(rule, count, card.name, check.of_rule.get(rule.id, ()), ids, tasks=card.does_tasks)
            for rule in rules
        ]

    def run(self, draft: Draft, root: Path, terms: Terms, progress: Progress | None) -> Draft:
        plan = self._plan()
        with open_scheduler(root, [self._model], lambda: plan, terms, progress) as scheduler:
            stopped = self._attempts(scheduler)
        empty = [each for each in self._drafters if not each.probes]
        return replace(
            draft,
            model=self._model.card,
            of_rule={each.rule.id: tuple(each.probes) for each in self._drafters if each.probes},
            unfit={each.rule.id: each.unfit for each in empty if each.unfit is not None},
            failed={
                each.rule.id: each.complaints[0] for each in empty if each.is_open and each not in stopped
            },
            unasked=tuple(each.rule.id for each in stopped),
            spending=scheduler.spending,
        )

    def _attempts(self, scheduler: Scheduler) -> list[Drafter]:
        """Returns those that a cap stopped."""
        stopped: list[Drafter] = []
        for attempt in range(1, ATTEMPTS + 1):
            waiting = [each for each in self._drafters if each.is_open and each not in stopped]
            answers = scheduler.ask(
                [self._call(each, attempt) for each in waiting], f"drafts, attempt {attempt}"
            )
            for drafter, answer in zip(waiting, answers, strict=True):
                if answer is None:
                    stopped.append(drafter)
                else:
                    drafter.hear(answer)
        return stopped

    def _call(self, drafter: Drafter, attempt: int) -> Call:
        # `max_tokens` is set for one short answer, and a reply may be `answers` times as long.
        room = self._count * math.ceil(_TOKENS_A_PROBE / self._model.card.max_tokens)
        request = Request(
            (), drafter.prompt, draw=f"draft {self._seed} {attempt}", answers=room, reused=False
        )
        return Call(self._model, request)

    def _plan(self) -> Plan:
        calls = [self._call(drafter, 1) for drafter in self._drafters]
        return Plan(
            f"drafts for {counting.count(len(calls), 'rule')}, {self._count} for each",
            (self._model.card,),
            estimate_calls((call, _EXPECTED_ATTEMPTS) for call in calls),
            estimate_calls(((call, ATTEMPTS) for call in calls), largest=True),
            (f"A call holds one rule. A draft that fails the check is tried {ATTEMPTS} times in all.",),
        )
