"""The code spans, links and command lines of which the prose speaks as things that exist."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from rulerent.agents.prose_findings.survey import Document, Survey
from rulerent.agents.prose_findings.wording import is_doubtful, is_tentative, needs_what_follows
from rulerent.core.pile import Kind
from rulerent.syntax.prose import ProseRule

_FENCE = re.compile(r"^[ \t>]*(`{3,}|~{3,})[ \t]*(\w*)[^\n]*\n(.*?)(?:^[ \t>]*\1|\Z)", re.S | re.M)
_SHELLS = ("", "bash", "sh", "shell", "zsh", "console")
_SPAN = re.compile(
    r"\[[^\[\]]*\]\((?P<link>[^()\s]+)\)|(?<!`)`(?P<code>[^`\n]+)`(?!`)"
    r"|(?<!\S)(?P<bare>p?npm run [\w:-]+|[\w./-]+/[\w.-]+\.[a-z]+)(?=[.,;:]?(?:\s|$))"
)
_SENTENCE = re.compile(r"(?:`[^`\n]*`|e\.g\.|i\.e\.|[^.!?]|[.!?](?!\s))+")
_NOT_THIS_PROJECT = re.compile(
    r"example|template|planned|future|roadmap|anti-?pattern|history|changelog", re.I
)
_EXAMPLE = re.compile(r"example|e\.g\.|\blike\b|such as|format|syntax", re.I)
_DOUBT = re.compile(r"\b(bad|wrong|not|never|don't|avoid|example|e\.g|if|optional)\b|\u274c", re.I)


@dataclass(frozen=True)
class Claim:
    document: Document
    line: int
    form: Literal["code", "link", "command"]
    text: str
    is_needed: bool = False
    """The words before it say to run, read or edit it."""


def claims(survey: Survey) -> Iterator[Claim]:
    for document in survey.documents:
        file = document.file
        if file.outside or file.kind is Kind.MEMORY:
            continue
        previous = ""
        for rule in survey.rules(file):
            lead_in = survey.place(file, rule.lead_in).text if rule.lead_in else ""
            if rule.kind == "code":
                lead_in = previous.rpartition("\n")[2]
            if not is_tentative(lead_in) and not any(map(_NOT_THIS_PROJECT.search, rule.sections)):
                yield from _in_rule(document, rule)
            previous = rule.text


def _in_rule(document: Document, rule: ProseRule) -> Iterator[Claim]:
    breaks = [each.start() for each in re.finditer("\n", rule.text)]

    def line(offset: int) -> int:
        return rule.line + bisect_left(breaks, offset)

    prose = _FENCE.sub(lambda fence: " " * len(fence[0]), rule.text)
    for sentence in _SENTENCE.finditer(prose):
        spans = list(_SPAN.finditer(prose, *sentence.span()))
        if not spans:
            continue
        is_firm, has_doubt = not is_tentative(sentence[0]), is_doubtful(sentence[0])
        is_example = _EXAMPLE.search(sentence[0])
        for span in spans:
            before = prose[max(sentence.start(), span.start() - 40) : span.start()]
            is_needed = not has_doubt and needs_what_follows(before)
            # A link is meant to lead somewhere, whatever the sentence says of its target.
            if span["link"] and not is_example:
                yield Claim(document, line(span.start()), "link", span["link"])
            elif not span["link"] and (is_firm or is_needed):
                yield Claim(document, line(span.start()), "code", span[0].strip("` "), is_needed)
    for fence in _FENCE.finditer(rule.text):
        if fence[2] in _SHELLS and not is_tentative(prose[: fence.start()].rstrip().rpartition("\n")[2]):
            for offset, command in _commands(fence[3]):
                yield Claim(document, line(fence.start(3)) + offset, "command", command)


def _commands(block: str) -> Iterator[tuple[int, str]]:
    """None after a `cd` or a clone, which lead elsewhere, or under a comment that warns against them."""
    is_warned = False
    for offset, text in enumerate(block.split("\n")):
        command, _, comment = text.strip().removeprefix("$ ").partition("#")
        if re.search(r"\bcd\s+[~/$.]|\bgit clone\b|<<", command):
            return
        has_warning = bool(_DOUBT.search(comment))
        if not command.strip():
            is_warned = has_warning
        elif not is_warned and not has_warning:
            yield offset, command.strip()
