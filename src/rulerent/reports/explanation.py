"""An explanation, as text and as JSON."""

from collections.abc import Iterator

from rich.text import Text

from rulerent.core.explanation import Explanation, Firing
from rulerent.core.finding import Place
from rulerent.corpus.redaction import redact
from rulerent.reports.format import Document
from rulerent.reports.layout import Cell, gist, printable, table

_STYLES = {"allow": "bold green", "ask": "bold yellow", "deny": "bold red", "unknown": "bold"}


def explanation_document(explanation: Explanation) -> Document:
    ruling = explanation.ruling
    codex = {"sandboxed": ruling.sandboxed, "startup_error": ruling.startup_error}
    return {
        "agent": explanation.agent,
        "version": explanation.version,
        "decision": ruling.decision,
        "rules": [{"file": rule.file, "line": rule.line, "text": rule.text} for rule in ruling.rules],
        "why": ruling.why,
        **(codex if explanation.agent == "codex" else {}),
        "hooks": [_hook(hook) for hook in explanation.hooks],
        "warnings": explanation.warnings,
    }


def explanation_lines(explanation: Explanation) -> Iterator[Text]:
    ruling, hooks = explanation.ruling, explanation.hooks
    decision = "allow, sandboxed" if ruling.sandboxed else ruling.decision
    yield Text.assemble((decision, _STYLES[ruling.decision]), ": ", printable(redact(ruling.why)))
    yield from table([_cells(rule) for rule in ruling.rules])
    if hooks:
        may_block = ruling.decision != "deny" and any(hook.can_block for hook in hooks)
        yield Text()
        yield Text(
            f"These hooks would fire. They were not run{', and may still block the call' * may_block}."
        )
        yield from table([[hook.event, *_cells(hook.place), _remark(hook)] for hook in hooks])
    if explanation.version:
        yield Text()
        yield Text(f"Modelled on {explanation.agent} {explanation.version}.", "dim")


def _hook(hook: Firing) -> Document:
    return {
        "event": hook.event,
        "type": hook.kind,
        "file": hook.place.file,
        "line": hook.place.line,
        "command": hook.place.text,
        "can_block": hook.can_block,
        "uncertain": hook.doubt is not None,
        "note": hook.doubt,
    }


def _cells(place: Place) -> list[Cell]:
    return [
        Text(printable(f"{place.file}:{place.line}"), "dim"),
        gist(redact(place.text), 100),
    ]


def _remark(hook: Firing) -> str:
    remarks = ", ".join(filter(None, ("async" * hook.is_async, hook.doubt)))
    return f"({remarks})" if remarks else ""
