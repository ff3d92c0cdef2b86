"""Shows that the command reads the copy. If it read the original, every rule would look unmeasured."""

from collections import defaultdict
from itertools import chain, zip_longest
from pathlib import PurePath

from rulerent.core.errors import MeasurementError
from rulerent.core.outcome import Scored
from rulerent.experiments.control import Control
from rulerent.experiments.suspects import Suspects
from rulerent.experiments.trials import Trials
from rulerent.policies.policy import READ_MARK, Variant


def check_reads_copy(trials: Trials, control: Control, suspects: Suspects) -> None:
    """Spoils each file with rules in turn, and demands that it shows."""
    # Files that are one rule each are read as a folder, and often only until one of them matches.
    units: dict[str, set[str]] = defaultdict(set)
    for rule in trials.rules.rules:
        units[f"{PurePath(rule.file).parent}/" if rule.shape == "file" else rule.file].add(rule.file)
    data = {file.path for file in trials.rules.files if file.language is None or file.language.is_data}

    def shows(paths: set[str]) -> bool:
        variant = Variant(sabotaged=frozenset(paths), watch_handlers=trials.watching)
        likely_first = sorted(
            control.outcomes, key=lambda case: not any(rule.file in paths for rule in suspects.likely(case))
        )
        # A spoiled list can match nothing or everything, so flagged cases take turns with the others.
        flagged = [case for case in likely_first if control.outcomes[case].decision.flags]
        passed = [case for case in likely_first if not control.outcomes[case].decision.flags]
        for case in filter(None, chain.from_iterable(zip_longest(flagged, passed))):
            outcome = trials.unmasked(trials.run(case, variant))
            # A list that no case touches is spoiled without effect, so for data, opening it is proof too.
            if control.differs(case, outcome) or (
                isinstance(outcome, Scored) and paths <= data and READ_MARK in outcome.marks
            ):
                return True
        return False

    results = trials.each("checking that the copy is read", shows, list(units.values()))
    if unread := [name for name, read in zip(units, results, strict=True) if not read]:
        raise MeasurementError(
            f"Policy {trials.name!r} answers the same when {', '.join(unread)} is spoiled in the copy, so "
            "it does not read the copy and no rule was measured. Look for an absolute path, a link out of "
            "the project or an installed package, and use a path from the project's root. If no case needs "
            "the file, take it out of `files`.",
            slug="copy-not-read",
        )
