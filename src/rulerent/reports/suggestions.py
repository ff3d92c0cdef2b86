"""Suggested cases, and the rules for which none was found."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from rulerent.core.case import Case
from rulerent.core.suggestion import Status, Suggestion, Suggestions
from rulerent.reports.format import Document
from rulerent.reports.layout import case_cells, count, printable, table

_HEADINGS = {
    Status.COVERED: "they fire, but something else decided each input alike",
    Status.LIKELY_DEAD: "as the policy is configured, they seem unable to fire",
    Status.UNREACHED: "they decided nothing, but may need what no generated input has",
    Status.NO_LABEL: "they change a decision that no label can demand",
    Status.NO_INPUT: "nothing was tried",
    Status.FAILED: "trials gave no steady answer",
}
_SHOWN = 3


def suggestions_document(result: Suggestions) -> Document:
    return {
        "file": result.file,
        "trials": result.trials,
        "summary": {str(status): number for status, number in result.summary.items()},
        "rules": [_rule(one) for one in result.rules],
        "warnings": list(result.warnings),
    }


def suggestions_lines(result: Suggestions) -> Iterator[Text]:
    if not result.rules:
        yield Text("No rule is unmeasured, so there is no case to write.")
        return
    for policy in dict.fromkeys(one.policy for one in result.rules):
        yield from _policy_lines(policy, [one for one in result.rules if one.policy == policy])
    counts = ", ".join(f"{number} {status}" for status, number in result.summary.items() if number)
    yield Text(f"{count(len(result.rules), 'unmeasured rule')}: {counts} ({count(result.trials, 'trial')}).")
    if result.file is None:
        yield Text("No file was written.")
        return
    yield Text(
        printable(f"Wrote {result.file}. A case there shows that a rule can fire, not that it should.")
    )
    yield Text(
        'To accept one, check its label and delete its "generated" key. Then add to the policy\'s `corpus`:'
    )
    for policy in dict.fromkeys(one.policy for one in result.rules if one.case):
        yield Text(printable(f'  "{result.file}#{policy}"'))


def _policy_lines(policy: str, found: Sequence[Suggestion]) -> Iterator[Text]:
    yield Text.assemble((printable(policy), "bold"), f": {count(len(found), 'unmeasured rule')}")
    rows = [[one.rule.id, one.case.label, str(one.without), _input(one.case)] for one in found if one.case]
    if rows:
        yield from table(rows, ("RULE", "LABEL", "WITHOUT IT", "INPUT"))
    for status, heading in _HEADINGS.items():
        if some := [one for one in found if one.status is status]:
            yield Text.assemble("\n  ", (status, "bold"), f": {heading}")
            for one in some:
                yield from _miss_lines(one)
    yield Text()


def _miss_lines(one: Suggestion) -> Iterator[Text]:
    why = f"covered by {', '.join(one.partners)}" if one.partners else one.note
    yield Text(printable(f"    {one.rule.id} ({one.rule.file}:{one.rule.line}): {why}"))
    if one.status in (Status.LIKELY_DEAD, Status.UNREACHED):
        shown = "  |  ".join(map(_input, one.tried[:_SHOWN]))
        yield Text(f"      tried {count(len(one.tried), 'input')}: {shown}", "dim")


def _input(case: Case) -> str:
    return str(case_cells(case)[-1]) + (f" (on {printable(case.branch)})" if case.branch else "")


def _rule(one: Suggestion) -> Document:
    case = one.case
    return {
        "id": one.rule.id,
        "policy": one.policy,
        "file": one.rule.file,
        "line": one.rule.line,
        "status": one.status,
        "note": one.note,
        "partners": list(one.partners),
        "case": case and {"input": case.input, "branch": case.branch, "label": case.label},
        "without": one.without,
        "tried": [tried.input for tried in one.tried],
    }
