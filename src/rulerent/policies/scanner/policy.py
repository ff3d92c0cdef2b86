"""`kind = "scanner"`: writes the cases as files, runs the engine once, and reads its report."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial

from rulerent.core.case import Case
from rulerent.core.outcome import Decision, Outcome, Scored, Unscored
from rulerent.core.rule import Rule
from rulerent.corpus.placeholders import Placeholders
from rulerent.policies.policy import READ_MARK, Variant, contents_of
from rulerent.policies.scanner.engine import Engine, Scan
from rulerent.policies.scanner.names import ends_in
from rulerent.policies.scanner.presets import PRESETS, canary_id
from rulerent.policies.scanner.report import EngineFinding
from rulerent.policies.scanner.targets import Naming, Target, layers, target_of
from rulerent.project.rules import PolicyRules
from rulerent.project.scanner_files import path_patterns
from rulerent.workspace.copy import Copy
from rulerent.workspace.scratch import Workspace

_CASES_FOLDER = "0000"
_NOT_SCANNED = Unscored(
    "indeterminate",
    "the engine did not scan this file: it is too large, ignored, or in no rule's language (a case without "
    "a `path` gets its language from the policy's `suffix`)",
)
_NO_LINE = Unscored("indeterminate", "the case is about one line, and the report gives no lines")
_NO_ID = Unscored("indeterminate", "the case is about certain rules, and the report gives no ids")
_NOT_AT_TOP = Unscored(
    "indeterminate",
    "a path pattern holds only from the project's root, and `run` finds this case in a folder below it",
)


class ScannerPolicy:
    """An outcome's marks are the ids that were reported, and its complaints the ids that were refused.

    `watch_rules` gives the files other names, and `sabotaged` puts a preset's canary in a file's place.
    """

    runs_program = True

    def __init__(self, rules: PolicyRules, workspace: Workspace, placeholders: Placeholders) -> None:
        self._rules, self._workspace, self._placeholders = rules, workspace, placeholders
        self._preset = PRESETS.get(rules.config.preset or "")
        self._engine = Engine(rules, workspace)
        self._targets: dict[Case, Target] = {}
        self._is_anchored = self._preset is not None and any(
            self._preset.is_anchored(pattern) for file in rules.files for pattern in path_patterns(file)
        )
        workspace.prepare()

    def applies(self, case: Case) -> bool:
        return True

    def syntax_error(self, rule: Rule) -> str | None:
        return None

    def run(self, case: Case, variant: Variant) -> Outcome:
        return self.run_batch([case], variant)[0]

    def runs_for(self, cases: Sequence[Case], variant: Variant) -> int:
        return len(layers(self._files(cases, variant)))

    def run_batch(self, cases: Sequence[Case], variant: Variant) -> list[Outcome]:
        config, files = self._rules.config, self._files(cases, variant)
        readings: dict[tuple[str, str], _Reading] = {}
        for tree in layers(files):
            work = partial(self._scan, tree, variant)
            scan, was_read = self._workspace.attempt(work, not variant.removed, config.name)
            readings |= dict.fromkeys(tree.items(), _Reading(scan, variant, was_read))
        return [
            _NOT_AT_TOP
            if target.path and self._is_anchored and config.run
            else readings[file].outcome(file[0], target)
            for file, target in zip(files, map(self._target, cases), strict=True)
        ]

    def _naming(self, variant: Variant) -> Naming:
        config = self._rules.config
        return Naming(config.suffix or "", self._is_anchored and not config.run, variant.watch_rules)

    def _files(self, cases: Sequence[Case], variant: Variant) -> list[tuple[str, str]]:
        naming = self._naming(variant)
        return [(naming.place(target), target.text) for target in map(self._target, cases)]

    def _scan(self, tree: Mapping[str, str], variant: Variant, copy: Copy) -> tuple[Scan | Unscored, bool]:
        """With whether the sabotaged files were opened."""
        copy.place(self._contents(variant))
        scan = self._engine.scan(
            copy, self._naming(variant).made_up(_CASES_FOLDER), tree, variant == Variant()
        )
        return scan, bool(variant.sabotaged) and all(map(copy.was_read, variant.sabotaged))

    def _target(self, case: Case) -> Target:
        if case not in self._targets:
            self._targets[case] = target_of(case, self._placeholders)
        return self._targets[case]

    def _contents(self, variant: Variant) -> dict[str, bytes | None]:
        contents = contents_of(self._rules, Variant(variant.removed, variant.sabotaged))
        if self._preset:
            canary = self._preset.canary
            contents |= {path: canary.replace("{id}", canary_id(path)).encode() for path in variant.sabotaged}
        return contents


class _Reading:
    """What one run says of each case."""

    def __init__(self, scan: Scan | Unscored, variant: Variant, was_read: bool) -> None:
        self._scan, self._variant = scan, variant
        self._marks = frozenset([READ_MARK] if was_read else [])
        self._findings: dict[str, list[EngineFinding]] = defaultdict(list)
        self._scanned: set[str] | None = None
        if isinstance(scan, Scan):
            for finding in scan.report.findings:
                self._findings[finding.path].append(finding)
            self._scanned = None if scan.report.scanned is None else set(scan.report.scanned)

    def outcome(self, place: str, target: Target) -> Outcome:
        if isinstance(self._scan, Unscored):
            return self._scan
        findings = self._findings[place]
        if why := self._scan.report.failed.get(place):
            return why
        is_skipped = place in self._scan.unopened or not (self._scanned is None or place in self._scanned)
        # Once the last rule for its language is gone, a file is rightly passed over.
        if is_skipped and not findings and not self._variant.removed:
            return _NOT_SCANNED
        if target.line and not self._variant.sabotaged:
            if any(one.line is None for one in findings):
                return _NO_LINE
            findings = [one for one in findings if one.line == target.line]
        if target.only and not self._variant.sabotaged:
            if not all(one.id for one in findings):
                return _NO_ID
            findings = [one for one in findings if any(ends_in(one.id, name) for name in target.only)]
        return Scored(
            Decision.DENY if findings else Decision.NOTHING,
            complaints=tuple(sorted(self._scan.report.refused)),
            marks=self._marks | {one.id for one in findings},
        )
