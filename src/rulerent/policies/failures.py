"""Tells a program that failed from one that answered. A failure's exit status often looks like an answer."""

import re
from collections.abc import Iterable

from rulerent.core.outcome import Outcome, Unscored
from rulerent.workspace.process import OUTPUT_LIMIT, Finished
from rulerent.workspace.room import SHORTAGE

_CRASHES = re.compile(
    r"""(?mx)
      ^Traceback\ \(most\ recent\ call\ last\):\n(?:[ ].*\n)*(?P<python>.*)
    | ^\ \ File\ ".*",\ line\ \d+\n(?:[ ].*\n)*(?P<compile>\w+Error\b.*)
    | ^(?P<stack>.*(?:Error|error)\b.*)\n(?:.*\n){0,6}?\ +at\ .*:\d+:\d+\)?(?:\ \{)?$
    | ^\S*python[\d.]*:\ (?:can't\ open\ file|No\ module\ named|Error\ while\ finding).*
    | ^error:\ (?:Failed\ to\ spawn|Module\ not\ found|Failed\ to\ (?:fetch|download)|unexpected\ argument).*
    | ^(?:[^:\n]+:\ ){1,3}(?:line\ )?\d+:\ (?!warning).*(?:
          not\ found|[Ss]yntax\ error|unbound\ variable|parameter\ not\ set|[Bb]ad\ substitution|unexpected
        | No\ such\ file|Permission\ denied|(?:expression|operator)\ expected|[Ii]llegal\ (?:option|number)
        | invalid\ option|[Cc]an(?:not|'t)\ (?:open|create|execute)|too\ many\ arguments|bad\ array\ subscript
        | ambiguous\ redirect|division\ by\ 0|numeric\ argument|bad\ interpreter).*
    | ^(?:\S*/)?(?:ba|da|z)?sh:\ .*(?:No\ such\ file|not\ found|Permission\ denied|Is\ a\ directory).*
    | ^jq:\ (?:parse\ )?error.*
    """
)
_BY_SIGNAL = "ended by signal"
_COMPLAINT = re.compile(r"(?m)^(?:\S*/)?[ef]?grep: (?!warning|write error).*\n?")
_USAGE = re.compile(r"(?m)^(?:[Uu]sage: [ef]?grep |Try '[ef]?grep --help).*\n?")


def failure(finished: Finished, payload: Iterable[str], timeout: float) -> Unscored | None:
    if finished.cut == "timeout":
        return Unscored("timeout", f"no answer within {timeout:g} s")
    if finished.cut == "flood":
        return Unscored("crash", f"printed more than {OUTPUT_LIMIT >> 20} MB")
    if finished.status < 0:
        return Unscored("crash", f"{_BY_SIGNAL} {-finished.status}")
    if not finished.stdout and not finished.stderr:
        return None
    # Hooks quote the input in their messages, and the input may itself hold a traceback.
    texts = list(payload)
    quoted = [text for text in texts if len(text) > 12]
    for output, is_stderr in ((finished.stderr, True), (finished.stdout, False)):
        for text in quoted:
            output = output.replace(text, "")
        # The shell's "Cannot fork" has status 2, which is a hook's way to deny.
        short = SHORTAGE.search(output[-20_000:]) if is_stderr else None
        if short and not any(short[0] in text for text in texts):
            return Unscored("crash", f"the machine ran short: {short[0]}")
        for match in _CRASHES.finditer(output[-20_000:]):
            python = match["python"] or match["compile"]
            is_cut_quote = any(match[0].rstrip(". ")[-40:] in text for text in quoted)
            if (is_stderr or python) and not is_cut_quote:
                return Unscored("crash", (python or match["stack"] or match[0]).strip())
    return None


def is_by_signal(outcome: Outcome) -> bool:
    return isinstance(outcome, Unscored) and outcome.detail.startswith(_BY_SIGNAL)


def split_complaints(stderr: str) -> tuple[str, tuple[str, ...]]:
    """Standard error without grep's complaints, and the complaints."""
    complaints = tuple(line.strip() for line in _COMPLAINT.findall(stderr))
    return _USAGE.sub("", _COMPLAINT.sub("", stderr)) if complaints else stderr, complaints
