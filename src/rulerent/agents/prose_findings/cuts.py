"""Text that lies past one of an agent's limits."""

from collections.abc import Iterator

from rulerent.agents.loading.claude_code.catalogue import NO_ROOM
from rulerent.agents.prose_findings.survey import Survey, named
from rulerent.core.counting import count
from rulerent.core.finding import Finding, Place, Severity, finding
from rulerent.core.pile import Cause, Kind, Loads, Omission, PileFile

_RAISE_THE_BUDGET = "Shorten the files, or raise project_doc_max_bytes in Codex's config.toml."


def cut_findings(survey: Survey) -> Iterator[Finding]:
    crowded = []
    for agent, file in survey.files():
        if file.cause is Cause.OVER_BUDGET:
            consequence = f"None of it reaches {named([agent])}: {file.why}."
            yield finding(
                "text-cut-off", Severity.ERROR, survey.place(file, 1), consequence, _RAISE_THE_BUDGET
            )
        elif file.cut is None or file.loads is Loads.NEVER:
            continue
        elif file.cut.why == NO_ROOM:
            crowded.append(file)
        else:
            yield _cut(survey, agent, file, file.cut)
    if crowded:
        consequence = (
            "The descriptions of skills and commands overflow the room that Claude Code gives by default,"
            f" so about {len(crowded)} are listed by name alone, and this may be one."
        )
        remedy = "Shorten them, or set disable-model-invocation on those that only a person calls."
        yield finding(
            "skill-list-full", Severity.WARNING, Place(crowded[0].shown, 1, ""), consequence, remedy
        )


def _cut(survey: Survey, agent: str, file: PileFile, cut: Omission) -> Finding:
    line = file.line_of(cut.start)
    place = survey.place(file, line)
    if file.kind.listed:
        consequence = f"{named([agent])} drops the end of this description: {cut.why}."
        return finding("description-cut-off", Severity.ERROR, place, consequence, "Shorten it.")
    lost = file.line_of(len(file.source.rstrip()) - 1) - line
    rest = f", so the {count(lost, 'line')} after it never load{'s' * (lost == 1)}" if lost > 0 else ""
    consequence = f"{named([agent])} stops reading at this line{rest}: {cut.why}."
    remedy = "Move the details into other files." if file.kind is Kind.MEMORY else _RAISE_THE_BUDGET
    return finding("text-cut-off", Severity.ERROR, place, consequence, remedy)
