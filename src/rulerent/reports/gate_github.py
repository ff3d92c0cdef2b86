"""The gate's answer for GitHub Actions: annotations, and a job summary in Markdown."""

import posixpath
from collections.abc import Iterator

from rulerent.core.errors import RulerentError
from rulerent.core.gate import Breach, GateResult
from rulerent.reports.gate import conclusion, defused, facts, summary
from rulerent.reports.layout import printable
from rulerent.syntax.markdown_text import code, sentence, table

_MOST_ROWS = 200
"""A summary of over 1 MiB is dropped whole."""
_LONGEST_CELL = 600


def annotations(result: GateResult) -> Iterator[str]:
    for breach in result.breaches:
        place = {"file": _path(breach, result.prefix), "line": str(max(breach.line, 1))}
        # A builtin corpus is no file of the repository.
        place = {} if breach.file.startswith("builtin:") else place
        lines = filter(None, (breach.text and f"> {breach.text}", breach.problem, breach.remedy))
        yield _command("error", *lines, **place, title=f"rulerent {breach.code}: {breach.subject}")
    for warning in result.warnings:
        yield _command("warning", warning, title="rulerent")


def error_annotation(error: RulerentError) -> str:
    return _command("error", str(error), title=f"rulerent {error.slug}")


def job_summary(result: GateResult) -> str:
    parts = [f"## rulerent gate: {'passed' if result.passed else 'failed'}", _prose(conclusion(result))]
    if result.breaches:
        rows = (_row(breach, result.prefix) for breach in result.breaches[:_MOST_ROWS])
        parts.append(table(("Where", "What", "Problem", "Way out"), rows))
    if (rest := len(result.breaches) - _MOST_ROWS) > 0:
        parts.append(f"The log lists {rest:,} more.")
    verdicts = ", ".join(f"{number:,} {verdict}" for verdict, number in summary(result).items())
    items = (f"Rules: {verdicts}", *facts(result), *result.notes, *result.warnings[:_MOST_ROWS])
    parts.append("\n".join(f"- {_prose(item)}" for item in items))
    return "\n\n".join(parts) + "\n"


def error_summary(error: RulerentError) -> str:
    return f"## rulerent gate: no answer\n\n{_prose(str(error))}\n"


def _row(breach: Breach, prefix: str) -> list[str]:
    what = "<br>".join(filter(None, (code(breach.subject), code(breach.text))))
    return [
        code(f"{_path(breach, prefix)}:{breach.line}"),
        what,
        _prose(breach.problem),
        _prose(breach.remedy),
    ]


def _prose(message: str) -> str:
    return sentence(message[:_LONGEST_CELL])


def _path(breach: Breach, prefix: str) -> str:
    return posixpath.normpath(posixpath.join(prefix, breach.file))


def _command(name: str, *lines: str, **properties: str) -> str:
    listed = ",".join(
        f"{key}={_data(value).replace(':', '%3A').replace(',', '%2C')}" for key, value in properties.items()
    )
    return f"::{name} {listed}::{'%0A'.join(map(_data, lines))}"


def _data(text: str) -> str:
    """`printable` has spelt out the line ends."""
    return defused(printable(text)).replace("%", "%25")
