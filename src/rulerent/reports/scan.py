"""A scan on one screen: what each agent loads, the findings, and what to run next."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from rich.text import Text

from rulerent.agents.loading import title_of
from rulerent.core.counting import few
from rulerent.core.finding import Finding, Severity
from rulerent.core.pile import Loads
from rulerent.core.scan import AgentScan, Controls, Scan
from rulerent.core.weight import USUAL_LINES, Size, Weight
from rulerent.corpus.redaction import redact
from rulerent.reports.findings import STYLES, finding_heading
from rulerent.reports.layout import count, gist, printable, table
from rulerent.reports.verdicts import passed_lines

_MOST_OF_A_KIND = {Severity.ERROR: 5, Severity.WARNING: 2, Severity.NOTE: 1}
_MOST_FILES = 5
_TEXT_WIDTH = 100


def scan_lines(scan: Scan, gate_failures: Sequence[str] | None, *, everything: bool) -> Iterator[Text]:
    for agent in scan.agents:
        yield from _agent(agent)
        yield Text()
    kinds: dict[tuple[Severity, str], list[Finding]] = defaultdict(list)
    for finding in scan.findings:
        kinds[finding.severity, finding.code].append(finding)
    for (severity, code), findings in kinds.items():
        # "and 1 more" would take as much room as it saves.
        is_few = everything or len(findings) <= _MOST_OF_A_KIND[severity] + 1
        shown = findings if is_few else findings[: _MOST_OF_A_KIND[severity]]
        for finding in shown:
            yield from _finding(finding)
        if not is_few:
            yield Text(f"  and {len(findings) - len(shown):,} more of {code}; --all lists them", "dim")
        yield Text()
    yield _tally(scan)
    yield from passed_lines("Gate", gate_failures)


def _agent(agent: AgentScan) -> Iterator[Text]:
    weight = agent.weight
    basis = f"as observed in {weight.version}" if weight.version else "as documented, not observed"
    yield Text.assemble((title_of(agent.agent), "bold"), (f" ({basis})", "dim"), f": {_load(weight.total)}")
    yield from table(list(_file_rows(weight)), right=(1, 2))
    aside = {Loads.CONDITIONAL: "On a condition", Loads.NEVER: "Not loaded"}
    for loads, title in aside.items():
        if files := [file.path for file in weight.files if file.loads is loads]:
            yield Text(printable(f"  {title}: {few(files, 2)}"))
    yield from _notes(weight.notes)
    if agent.controls:
        if enforced := _enforced(agent.controls):
            yield Text(f"  {enforced}")
        yield from _notes(agent.controls.notes)


def _notes(notes: Sequence[str]) -> Iterator[Text]:
    return (Text(printable(f"  {note}"), "dim") for note in notes)


def _load(total: Size) -> str:
    if not total.chars:
        return "no prose loads at the start"
    tokens = total.tokens
    usual = (
        f", {total.usual_files:,.1f}x a usual {USUAL_LINES}-line file" if total.usual_files >= 0.05 else ""
    )
    return f"an estimated {tokens.mid:,} tokens ({tokens.low:,} to {tokens.high:,}) on every call{usual}"


def _file_rows(weight: Weight) -> Iterator[list[str]]:
    def row(name: str, sizes: list[Size]) -> list[str]:
        size = sum(sizes, Size())
        return [name, count(size.lines, "line"), f"~{size.tokens.mid:,} tokens"]

    always = [file for file in weight.files if file.loads is Loads.ALWAYS]
    files = [file for file in always if not file.kind.listed]
    heavy = {file.path for file in sorted(files, key=lambda file: -file.size.chars)[:_MOST_FILES]}
    yield from (row(file.path, [file.size]) for file in files if file.path in heavy)
    if light := [file.size for file in files if file.path not in heavy]:
        yield row(count(len(light), "lighter file"), light)
    for kind in dict.fromkeys(file.kind for file in always if file.kind.listed):
        sizes = [file.size for file in always if file.kind is kind]
        yield row(count(len(sizes), f"{kind} description"), sizes)


def _enforced(controls: Controls) -> str:
    entries = ", ".join(f"{number:,} {decision}" for decision, number in controls.entries.items())
    parts = [
        f"Permissions: {entries}." if entries else "",
        f"Hooks: {controls.hooks}." if controls.hooks else "",
    ]
    return " ".join(filter(None, parts))


def _finding(finding: Finding) -> Iterator[Text]:
    """An entry that was saved from a prompt holds the command, secrets and all."""
    yield Text.assemble(
        finding_heading(finding),
        " ",
        gist(redact(finding.text), _TEXT_WIDTH),
    )
    yield Text(printable(f"  {redact(finding.consequence)}"))
    yield Text(printable(f"  {redact(finding.remedy)}"), "green")


def _tally(scan: Scan) -> Text:
    if not scan.findings:
        return Text("Nothing is provably wrong.", "green")
    counts = scan.summary.items()
    tally = Text(", ").join(Text(count(number, kind), STYLES[kind]) for kind, number in counts if number)
    removable = sum(finding.removable for finding in scan.findings)
    return Text.assemble(
        tally, ".", f" {removable:,} of these can be deleted with no effect." if removable else ""
    )
