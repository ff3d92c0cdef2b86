"""How doubt is carried to an answer.

A check yields steps in Claude Code's order of precedence. The first sure step decides, unless a doubtful one
before it would decide otherwise.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from rulerent.agents.claude.entries import Entry, ListName
from rulerent.core.finding import Place
from rulerent.core.ruling import Ruling

_VERBS = {"allow": "allows", "ask": "asks about", "deny": "denies"}


@dataclass(frozen=True)
class Step:
    decision: ListName
    why: str
    entries: tuple[Entry, ...] = ()
    is_sure: bool = True

    def doubted(self, why: str) -> "Step":
        return replace(self, why=why, is_sure=False)


BYPASS = Step("allow", "Mode bypassPermissions permits what no deny or ask rule covers.")


def by_rule(entry: Entry, subject: str, *, is_sure: bool = True) -> Step:
    if is_sure:
        why = f"{brief(entry.text)} {_VERBS[entry.list_name]} {subject}."
    else:
        why = f"It is not known whether Claude Code applies {brief(entry.text)} to {subject}."
    return Step(entry.list_name, why, (entry,), is_sure)


def maybe(decision: ListName, why: str) -> Step:
    return Step(decision, why, is_sure=False)


def brief(text: str) -> str:
    """In backticks, on one line."""
    flat = " ".join(text[:200].split())
    return f"`{flat if len(flat) <= 80 else flat[:77] + '...'}`"


def settle(steps: Iterable[Step]) -> Ruling:
    doubts: list[Step] = []
    for step in steps:
        if not step.is_sure:
            doubts.append(step)
        elif rival := next((doubt for doubt in doubts if doubt.decision != step.decision), None):
            return Ruling("unknown", rival.why, _places(rival))
        else:
            return Ruling(step.decision, step.why, _places(step))
    return Ruling("unknown", doubts[-1].why)


def _places(step: Step) -> tuple[Place, ...]:
    return tuple(dict.fromkeys(entry.place for entry in step.entries))
