"""Writes the parts of the manual that follow from the code. `make docs` runs it."""

import argparse
import inspect
import re
from collections.abc import Iterator
from pathlib import Path

import rulerent
from rulerent.cli.arguments import build_parser
from rulerent.core.limits import LIMITS

_BLOCK = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
_OF_EVERY_COMMAND = {"-h", "-C", "--json"}


def commands(parser: argparse.ArgumentParser | None = None) -> Iterator[str]:
    parser = parser or build_parser()
    groups = [action for action in parser._actions if isinstance(action, argparse._SubParsersAction)]
    for group in groups:
        for command in group.choices.values():
            yield from commands(command)
    if groups:
        return
    yield from (f"## {parser.prog}", "", " ".join((parser.description or "").split()), "")
    actions = [
        action
        for action in parser._actions
        if _OF_EVERY_COMMAND.isdisjoint(action.option_strings) and action.help != argparse.SUPPRESS
    ]
    yield from ("| Argument | Meaning |", "|---|---|", *map(_argument, actions), "")


def _argument(action: argparse.Action) -> str:
    value = "\\|".join(action.choices) if action.choices and not action.metavar else action.metavar or ""
    value = {"?": f"[{value}]", "*": f"[{value}…]", "+": f"{value}…"}.get(str(action.nargs), value)
    written = f"{', '.join(action.option_strings)} {value}".strip()
    meaning = (action.help or "").replace("%%", "%").replace("|", "\\|")
    return f"| `{written}` | {meaning}{' (required)' if action.required and action.option_strings else ''} |"


def functions() -> Iterator[str]:
    yield from ("| Function | Meaning |", "|---|---|")
    for name in rulerent.__all__:
        if inspect.isfunction(function := getattr(rulerent, name)):
            signature = inspect.signature(function)
            bare = [one.replace(annotation=one.empty) for one in signature.parameters.values()]
            meaning = " ".join((function.__doc__ or "").split())
            yield f"| `{name}{inspect.Signature(bare)}` | {meaning} |"


def limits() -> Iterator[str]:
    yield from ("| Of | Limit |", "|---|--:|")
    yield from (f"| {limit.subject} | {limit.shown} |" for limit in LIMITS)


def fresh(page: str) -> str:
    makers = {"commands": commands, "functions": functions, "limits": limits}
    return _BLOCK.sub(lambda block: block[1] + "\n".join(makers[block[2]]()).strip() + "\n" + block[3], page)


if __name__ == "__main__":
    for path in Path(__file__).parent.rglob("*.md"):
        path.write_text(fresh(path.read_text(encoding="utf-8")), encoding="utf-8")
