"""What a rule's regexes become when `--parts` puts text into its file."""

from collections.abc import Collection
from functools import cache

from rulerent.core.rule import Rule
from rulerent.project.pattern_lists.entry import Regex
from rulerent.project.pattern_lists.file import PatternFile
from rulerent.syntax.alternatives.finder import PatternFinder
from rulerent.syntax.alternatives.spelling import Dialect
from rulerent.syntax.site import Insertion

SPELLING: dict[str, Dialect] = {"python": "perl", "re2": "perl", "posix": "extended"}
Changed = dict[Rule, tuple[Regex, ...]]


class Rewriter:
    def __init__(self, file: PatternFile, dialect: str) -> None:
        self._file = file
        self._patterns = cache(PatternFinder(file, SPELLING[dialect]).patterns)

    def changed(self, inserted: Collection[Insertion]) -> Changed:
        own = {one for one in inserted if one.file == self._file.path}
        return (self._switched_off(own) or self._read_again(own)) if own else {}

    def _switched_off(self, inserted: set[Insertion]) -> Changed | None:
        """The usual case, and the quick one: parts of one regex, whose spelling is followed exactly."""
        at = min(inserted).at
        for rule in (one for one in self._file.rules if one.span.start <= at <= one.span.end):
            regexes = self._file.entries[rule].regexes
            for pattern in self._patterns(rule):
                parts = [part for part in pattern.parts if part.off in inserted]
                if len(parts) == len(inserted) and [one.text for one in regexes] == [pattern.text]:
                    return {rule: (regexes[0]._replace(text=pattern.without(parts)),)}
        return None

    def _read_again(self, inserted: set[Insertion]) -> Changed:
        file = self._file
        entries = file.rewritten(file.without((), inserted=inserted) or b"").entries.values()
        pairs = zip(file.entries.items(), entries, strict=True)
        return {rule: after.regexes for (rule, before), after in pairs if after.regexes != before.regexes}
