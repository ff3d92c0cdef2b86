"""Files that are not UTF-8. Only the agents that were observed are known to garble them."""

from collections.abc import Iterator
from pathlib import Path

from rulerent.agents.loading.encoding import first_garbled_line, is_wide
from rulerent.agents.prose_findings.survey import Survey, named
from rulerent.core.finding import Finding, Place, Severity, finding
from rulerent.core.pile import Cause, Kind, Loads, PileFile

_REMEDY = "Save it as UTF-8."


def garbled_findings(survey: Survey) -> Iterator[Finding]:
    observed = {pile.agent for pile in survey.piles if pile.version}
    readers: dict[Path, tuple[PileFile, list[str]]] = {}
    for agent, file in survey.files():
        if agent in observed and _is_read(file):
            readers.setdefault(file.real, (file, []))[1].append(agent)
    for file, agents in readers.values():
        if is_wide(file):
            effect = "is not offered by" if file.cause is Cause.FRONT_MATTER else "arrives garbled in"
            consequence = f"This is UTF-16 or binary. It is read as UTF-8, and {effect} {named(agents)}."
            place = Place(survey.place(file, 1).file, 1, "")
            yield finding("file-not-utf8", Severity.ERROR, place, consequence, _REMEDY)
        elif line := first_garbled_line(file):
            consequence = (
                f"This is not UTF-8, so each accented letter, curly quote or dash reaches {named(agents)} as "
                "a mark for an unknown character."
            )
            yield finding("file-not-utf8", Severity.WARNING, survey.place(file, line), consequence, _REMEDY)


def _is_read(file: PileFile) -> bool:
    """Of a subagent in UTF-16, no front matter is seen, so nothing else would tell of it."""
    if file.cause is Cause.FRONT_MATTER:
        return file.kind is Kind.SUBAGENT and is_wide(file)
    return file.kind is not Kind.SETTING and (file.loads is not Loads.NEVER or file.cause is Cause.ELSEWHERE)
