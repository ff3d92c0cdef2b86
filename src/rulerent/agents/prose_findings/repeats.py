"""The same rule twice, in what one agent is given together."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from rulerent.agents.prose_findings.survey import Survey, named
from rulerent.core.finding import Finding, Severity, finding
from rulerent.core.pile import Fate, Loads, PileFile
from rulerent.syntax.prose import ProseRule

_FEWEST_WORDS = 5
_FEWEST_WORDS_NEARBY = 2
_IDEOGRAPHS_A_WORD = 2.4
_MANY = 4
"""From this many on, two files are reported as a pair, not rule by rule."""
_MARKER = re.compile(r"^\s*(?:[-*+]|\d+[.)])\s+")
_ABSOLUTE = re.compile(r"\b(always|never|must|do not|don't)\b")
_POINTING = re.compile(r"\b(this|these|those|here|above|below|following|it|them|they)\b")


@dataclass(frozen=True)
class _Copy:
    file: PileFile
    rule: ProseRule
    lead_in: str
    run: int
    """The first line of the unbroken list that it is in."""
    is_rare: bool
    """A line that a file has three times or more is part of a form that each section fills in."""


def repeat_findings(survey: Survey) -> Iterator[Finding]:
    pairs: dict[tuple[Path, int], tuple[_Copy, _Copy, list[str]]] = {}
    for pile in survey.piles:
        known = {document.file.real for document in survey.documents if pile.agent in document.agents}
        files = {f.real: f for f in pile.files if f.real in known and f.loads is not Loads.NEVER}
        for first, again in _repeats(survey, list(files.values())):
            # Two agents may load two files in opposite orders, and one finding is enough for the pair.
            key = first.file.real, first.rule.line
            if key not in pairs or pairs[key][0].file.real != again.file.real or first.file is again.file:
                key = again.file.real, again.rule.line
            pairs.setdefault(key, (first, again, []))[2].append(pile.agent)
    by_files = defaultdict(list)
    for first, again, agents in pairs.values():
        by_files[first.file.real, again.file.real].append((first, again, agents))
    for (one, other), group in by_files.items():
        if one != other and len(group) >= _MANY:
            yield _overlap(survey, *group[0], len(group))
        else:
            yield from (_repeat(survey, *each) for each in group)


def _repeats(survey: Survey, files: list[PileFile]) -> Iterator[tuple[_Copy, _Copy]]:
    always: dict[str, list[_Copy]] = defaultdict(list)
    for file in files:
        # Two conditional files need never load together.
        own: dict[str, list[_Copy]] = always if file.loads is Loads.ALWAYS else defaultdict(list)
        for words, copy in _copies(survey, file):
            earlier = own[words] if own is always else [*always.get(words, ()), *own[words]]
            if first := next((each for each in earlier[:20] if _means_the_same(each, copy, words)), None):
                yield first, copy
            else:
                own[words].append(copy)


def _copies(survey: Survey, file: PileFile) -> Iterator[tuple[str, _Copy]]:
    previous, run = None, 0
    rules = [(rule, _words(rule)) for rule in survey.rules(file)]
    times = Counter(words for _, words in rules)
    for rule, words in rules:
        is_next = previous and previous.kind == rule.kind == "item" and previous.end_line + 1 == rule.line
        previous, run = rule, run if is_next else rule.line
        # A short line with a colon is a label and its value, not a rule.
        fewest = _FEWEST_WORDS if ":" in words else _FEWEST_WORDS_NEARBY
        is_whole = rule.kind in ("item", "paragraph") and _is_sentence(words, fewest)
        if is_whole and file.fate(rule.line, rule.end_line) is Fate.LOADED:
            lead_in = survey.place(file, rule.lead_in).text if rule.lead_in else ""
            yield words, _Copy(file, rule, lead_in, run, is_rare=times[words] <= 2)


def _words(rule: ProseRule) -> str:
    return " ".join(_MARKER.sub("", rule.text).replace("**", "").split()).rstrip(".").casefold()


def _is_sentence(words: str, fewest: int) -> bool:
    plain = re.sub(r"\]\(\S*\)", "", words)
    ideographs = len(re.findall(r"[\u3040-\u9fff]", plain))
    is_long = sum(any(map(str.isalpha, word)) for word in plain.split()) >= fewest
    return (is_long or ideographs >= fewest * _IDEOGRAPHS_A_WORD) and not words.endswith((":", "\uff1a"))


def _means_the_same(first: _Copy, again: _Copy, words: str) -> bool:
    """Under another heading or lead-in, the same words may be about something else."""
    is_step = again.rule.text.lstrip()[0].isdigit() or first.rule.text.lstrip()[0].isdigit()
    if first.file is again.file and first.run == again.run:
        return not is_step
    if first.lead_in != again.lead_in:
        return False
    is_plain = not is_step and not _POINTING.search(words) and not words.startswith(("[ ]", "[x]"))
    if is_plain and again.file.loads is Loads.ALWAYS and len(again.rule.sections) <= 2 and again.is_rare:
        return True
    if not _is_sentence(words, _FEWEST_WORDS):
        return False
    if first.file is not again.file and first.rule.sections[1:][-2:] == again.rule.sections[1:][-2:] != ():
        return True
    if is_step or _POINTING.search(words):
        return False
    if first.file is not again.file and again.file.loads is Loads.ALWAYS and len(again.rule.sections) <= 2:
        return True
    is_parallel = first.file is again.file and len(first.rule.sections) == len(again.rule.sections) > 2
    return not is_parallel and bool(_ABSOLUTE.search(words))


def _repeat(survey: Survey, first: _Copy, again: _Copy, agents: list[str]) -> Finding:
    place, original = survey.place(again.file, again.rule.line), survey.place(first.file, first.rule.line)
    consequence = f"This repeats {original.file}:{original.line}, so it reaches {named(agents)} twice."
    is_apart = first.file is again.file and first.rule.sections != again.rule.sections
    remedy = "Say it once, where it holds for both sections." if is_apart else "Keep one of the two."
    found = finding("rule-repeated", Severity.NOTE, place, consequence, remedy, original)
    is_twin = first.file is again.file and first.run == again.run and first.rule.text == again.rule.text
    # With other lines between them, the two may be steps: test, fix, test.
    run = again.file.source[slice(*again.file.span_of(first.rule.line, again.rule.line))] if is_twin else ""
    is_adjacent = len({line.strip() for line in run.split("\n")} - {""}) == 1
    return replace(found, removable=is_adjacent and again.rule.line == again.rule.end_line)


def _overlap(survey: Survey, first: _Copy, again: _Copy, agents: list[str], number: int) -> Finding:
    place, original = survey.place(again.file, again.rule.line), survey.place(first.file, first.rule.line)
    consequence = (
        f"This and {number - 1} more of its rules are in {original.file} too,"
        f" so they reach {named(agents)} twice."
    )
    return finding("file-repeated", Severity.WARNING, place, consequence, "Keep them in one file.", original)
