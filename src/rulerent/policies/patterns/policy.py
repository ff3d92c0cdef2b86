"""A list of regexes as a policy."""

import json
import platform
import sys
from collections.abc import Collection, Sequence
from functools import lru_cache
from importlib.metadata import version
from importlib.util import find_spec

from rulerent.core.case import Case, plain_text
from rulerent.core.outcome import Outcome, Scored, Unscored
from rulerent.core.rule import Rule
from rulerent.corpus.placeholders import Placeholders
from rulerent.disk.extras import missing_extra
from rulerent.policies.patterns.filling import Filler, Regexes
from rulerent.policies.patterns.insertions import Rewriter
from rulerent.policies.patterns.matcher import Matcher
from rulerent.policies.patterns.matrix import Matrix
from rulerent.policies.policy import Variant
from rulerent.project.pattern_lists.entry import Regex
from rulerent.project.pattern_lists.file import PatternFile
from rulerent.project.rules import PolicyRules
from rulerent.syntax.site import Insertion
from rulerent.workspace.scratch import Workspace


class PatternsPolicy:
    runs_program = False

    def __init__(self, rules: PolicyRules, workspace: Workspace | None, placeholders: Placeholders) -> None:
        config = rules.config
        if config.dialect == "re2" and not find_spec("re2"):
            raise missing_extra("fast", f'Policy {config.name!r}, with dialect = "re2",')
        self._placeholders = placeholders
        self._dialect, self._ignore_case = config.dialect, config.ignore_case
        files = [file for file in rules.files if isinstance(file, PatternFile)]
        self._rewriters = [Rewriter(file, config.dialect) for file in files]
        applied = {*rules.rules, *rules.excluded} - rules.skipped
        self._regexes = {
            rule: self._flagged(entry.regexes)
            for file in files
            for rule, entry in file.entries.items()
            if rule in applied
        }
        runner = workspace.runner if workspace else None
        matcher = Matcher(config.dialect, config.timeout, lambda: bool(runner and runner.stopped))
        self._filler = Filler(config.dialect, matcher)
        # Without `self`, so that the worker process ends as soon as the policy is dropped.
        filler, regexes = self._filler, self._regexes
        self._row = lru_cache(4096)(lambda text: filler.matrix(regexes, [text]))
        self._changed: dict[frozenset[Insertion], Regexes] = {}

    def toolchain(self) -> object:
        """The three engines, for the cache."""
        re2 = self._dialect == "re2"
        return sys.version, platform.libc_ver(), platform.mac_ver(), re2 and version("google-re2")

    def applies(self, case: Case) -> bool:
        return True

    def run(self, case: Case, variant: Variant) -> Outcome:
        text = self._text(case)
        row = self._row(text)
        if variant.inserted:
            changed = self._changed_by(variant.inserted)
            row = _overlaid(row, self._filler.matrix(changed, [text]), changed)
            # A pattern that was sound until the insertion would look as if it had stopped matching.
            if spoilt := [why for rule, why in row.refused.items() if rule in changed]:
                return Unscored("no-parse", spoilt[0])
        decision = row.decision(0, variant.removed)
        return decision if isinstance(decision, Unscored) else Scored(decision)

    def syntax_error(self, rule: Rule) -> str | None:
        return None

    def matrix(
        self, cases: Sequence[Case], *, prefiltered: bool, only: Collection[Rule] | None = None
    ) -> Matrix:
        regexes = self._regexes if only is None else {rule: self._regexes[rule] for rule in only}
        return self._filler.matrix(regexes, list(map(self._text, cases)), prefiltered=prefiltered)

    def _text(self, case: Case) -> str:
        """What a program of `kind = "command"` would read."""
        text = case.input if isinstance(case.input, str) else plain_text(case.input)
        payload = self._placeholders.fill(case.input if text is None else text)
        return payload if isinstance(payload, str) else json.dumps(payload, ensure_ascii=False)

    def _flagged(self, regexes: Sequence[Regex]) -> list[Regex]:
        extra = "i" if self._ignore_case else ""
        return [Regex(text, "".join(sorted(set(flags + extra)))) for text, flags in regexes]

    def _changed_by(self, inserted: frozenset[Insertion]) -> Regexes:
        if inserted not in self._changed:
            changes = (pair for one in self._rewriters for pair in one.changed(inserted).items())
            self._changed[inserted] = {rule: self._flagged(regexes) for rule, regexes in changes}
        return self._changed[inserted]


def _overlaid(row: Matrix, anew: Matrix, changed: Regexes) -> Matrix:
    for old, new in ((row.matching, anew.matching), (row.unknown, anew.unknown)):
        new[0] += [rule for rule in old.get(0, ()) if rule not in changed]
    anew.failures = row.failures | anew.failures
    anew.refused = {rule: why for rule, why in anew.refused.items() if rule not in row.refused}
    return anew
