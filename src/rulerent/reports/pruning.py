"""The evidence that goes with a diff: for a terminal, for a pull request, and as JSON."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from rich.text import Text

from rulerent.agents.loading import title_of
from rulerent.core.pruning import PrunedFile, Pruning, Removal, Spared
from rulerent.reports.format import Document
from rulerent.reports.layout import count, gist, printable, shortened
from rulerent.reports.plan import spending_document, spending_line
from rulerent.syntax import markdown_text as markdown

HEADING = "## Rules removed with rulerent"
_MOST_SPARED = 8


def pruning_document(pruning: Pruning) -> Document:
    return {
        "complete": pruning.complete,
        "diff": pruning.diff.decode(errors="surrogateescape"),
        "removed": list(map(asdict, pruning.removed)),
        "files": list(map(asdict, pruning.files)),
        "tokens_saved": pruning.tokens_saved,
        "put_back": [asdict(one.removal) | {"why": one.why} for one in pruning.put_back],
        "held_back": [asdict(one.removal) | {"why": one.why} for one in pruning.held_back],
        "offered": list(map(asdict, pruning.offered)),
        "tested": {"cases": pruning.cases, "prose_rules": pruning.probed, "model": pruning.model},
        "spending": pruning.spending and spending_document(pruning.spending),
        "warnings": pruning.warnings,
    }


def pruning_lines(pruning: Pruning) -> Iterator[Text]:
    yield Text(printable(_summary(pruning)), "bold")
    for file in pruning.files:
        yield Text(printable(f"  {file.path}: {_about(file)}"))
    for removal in pruning.removed:
        yield Text(f"  {_named(removal)}: {printable(f'{removal.ground}: {removal.evidence}')}.")
    yield from _spared("Put back after the test", pruning.put_back)
    yield from _spared("Not cut", pruning.held_back)
    for ground, number in Counter(removal.ground for removal in pruning.offered).items():
        names = [removal.id for removal in pruning.offered if removal.ground == ground]
        listed = shortened(", ".join(names), 100)
        yield Text(f"--include {ground} would try {count(number, 'more rule')}: {listed}")
    if not (pruning.removed or pruning.put_back or pruning.held_back or pruning.offered):
        yield Text("No rule is shown to be needless. One that no case or probe has tested is never cut.")
    if pruning.spending:
        yield spending_line(pruning.spending)
    if pruning.spending and pruning.spending.cap:
        yield Text(f"Stopped at --{pruning.spending.cap}. The same command goes on from here.", "bold yellow")


def pruning_markdown(pruning: Pruning) -> str:
    files = [f"- {markdown.code(file.path)}: {markdown.escaped(_about(file))}" for file in pruning.files]
    rows = [
        [
            markdown.code(f"{one.file}:{one.line}"),
            markdown.code(one.text),
            one.ground,
            markdown.sentence(one.evidence),
        ]
        for one in pruning.removed
    ]
    table = markdown.table(("Where", "Rule", "Ground", "Evidence"), rows) if rows else ""
    return (
        "\n\n".join(filter(None, (HEADING, markdown.escaped(_summary(pruning)), "\n".join(files), table)))
        + "\n"
    )


def _summary(pruning: Pruning) -> str:
    if not pruning.removed:
        return "Nothing is cut."
    saved = f", which saves about {count(pruning.tokens_saved, 'token')} on every call" * bool(
        pruning.tokens_saved
    )
    tests = []
    if pruning.cases:
        tests.append(f"none of {count(pruning.cases, 'case')} fares worse")
    if pruning.probed:
        tests.append(
            f"the probes of {count(pruning.probed, 'rule')} are no worse by the margin on {pruning.model}"
        )
    tested = f" With the whole cut, {', and '.join(tests)}." if tests else ""
    return f"{count(len(pruning.removed), 'rule')} can go{saved}.{tested}"


def _about(file: PrunedFile) -> str:
    readers = (
        f"read by {', '.join(map(title_of, file.readers))}" if file.readers else "read by no known agent"
    )
    return f"about {count(file.tokens, 'token')} shorter; {readers}" if file.always_loaded else readers


def _named(removal: Removal) -> str:
    return f"{printable(removal.file)}:{removal.line} {gist(removal.text, 60)}"


def _spared(title: str, spared: Sequence[Spared]) -> Iterator[Text]:
    if spared:
        yield Text(f"{title}:", "bold")
    for one in spared[:_MOST_SPARED]:
        yield Text(f"  {_named(one.removal)}: {printable(one.why)}.")
    if len(spared) > _MOST_SPARED:
        yield Text(f"  and {len(spared) - _MOST_SPARED:,} more, which --json lists.")
