"""What an engine reported, without the text that it found: findings hold secrets."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from rulerent.core.outcome import Unscored


class EngineFinding(NamedTuple):
    path: str
    id: str
    line: int | None


@dataclass
class Report:
    findings: list[EngineFinding] = field(default_factory=list)
    failed: dict[str, Unscored] = field(default_factory=dict)
    """The files that the engine did not get through."""
    scanned: list[str] | None = None
    """None where the engine does not say."""
    refused: set[str] = field(default_factory=set)
    """The ids of rules that the engine could not use."""


class BadReport(Exception):
    """The report says that the run failed, or cannot be understood."""


PlaceOf = Callable[[str], str | None]
"""From a path as the engine spells it to a place in the tree. None for a file outside it."""


def read_report(text: str, results: Mapping[str, str], place_of: PlaceOf = str) -> Report:
    """SARIF, or JSON that `results` describes."""
    return _placed(_parsed(text, results, place_of), place_of)


def _placed(report: Report, place_of: PlaceOf) -> Report:
    places = {path: place_of(path) for path in {one.path for one in report.findings}}
    if None in places.values():
        raise BadReport("it reported a file that is no case. Have it scan {cases} alone")
    failed = {place_of(path): why for path, why in report.failed.items()}
    if None in failed:
        raise BadReport("it reported an error in a file that is no case")
    return Report(
        sorted((one._replace(path=places[one.path] or "") for one in report.findings), key=repr),
        {place: why for place, why in failed.items() if place},
        None if report.scanned is None else sorted(filter(None, map(place_of, report.scanned))),
        report.refused,
    )


def _parsed(text: str, results: Mapping[str, str], place_of: PlaceOf) -> Report:
    try:
        if results.get("format") == "jsonl":
            rows = [json.loads(line) for line in text.split("\n") if line.strip()]
            return _from_json(rows, results, place_of)
        document = json.loads(text)
        if isinstance(document, dict) and "runs" in document and "version" in document:
            return _from_sarif(document)
        if not results:
            raise BadReport("its report is not SARIF, and no `results` table says how to read it")
        return _from_json(document, results, place_of)
    except (ValueError, RecursionError):
        raise BadReport("its report is cut short, or is neither SARIF nor JSON") from None
    except (AttributeError, LookupError, TypeError):
        raise BadReport("its report has an unknown shape") from None


def _at(value: Any, dotted: str | None) -> Any:
    if dotted is None:
        return None
    for key in filter(None, dotted.split(".")):
        if isinstance(value, list) and key.isdecimal() and int(key) < len(value):
            value = value[int(key)]
        else:
            value = value.get(key) if isinstance(value, dict) else None
    return value


def _list_at(document: Any, results: Mapping[str, str], key: str) -> list[Any]:
    found = _at(document, results.get(key, ""))
    if not isinstance(found, list):
        raise BadReport(f"its report has no list at {results.get(key, '')!r}, which `results.{key}` names")
    return found


def _finding(path: Any, name: Any, line: Any) -> EngineFinding:
    if not isinstance(path, str):
        raise BadReport("a finding in its report names no file")
    return EngineFinding(
        path, "" if name is None else str(name), int(line) if str(line).isdecimal() else None
    )


def _file_failure(kind: Any) -> Unscored:
    """From the kind of an error alone. Its message may quote the file."""
    words = str(kind).lower()
    if "timeout" in words or "timed out" in words:
        return Unscored("timeout", "the engine ran out of time on this file")
    if "pars" in words or "syntax" in words or "lexical" in words:
        return Unscored("no-parse", "the engine could not parse this file")
    return Unscored("crash", "the engine reported an error on this file")


def _from_json(document: Any, results: Mapping[str, str], place_of: PlaceOf) -> Report:
    report = Report()
    for one in _list_at(document, results, "findings"):
        report.findings.append(_finding(*(_at(one, results.get(key)) for key in ("path", "id", "line"))))
    if "scanned" in results:
        report.scanned = [str(path) for path in _list_at(document, results, "scanned")]
    for error in _list_at(document, results, "errors") if "errors" in results else ():
        path = _at(error, results["path"]) or _at(error, "path")
        kind = error.get("type") or error.get("message")
        kind = kind[0] if isinstance(kind, list) else kind
        # An error in a rule may name the rule's file.
        if path and place_of(str(path)):
            report.failed[str(path)] = _file_failure(kind)
        elif error.get("rule_id"):
            report.refused.add(str(error["rule_id"]))
        elif error.get("level") != "info":
            raise BadReport("its report holds an error that concerns the whole run")
    # semgrep gives up a flow analysis that takes too long, and says so only among its timings.
    for error in _at(document, "time.fixpoint_timeouts") or ():
        if path := _at(error, "location.path"):
            report.failed[str(path)] = _file_failure("timeout")
    return report


def _from_sarif(document: Mapping[str, Any]) -> Report:
    report = Report()
    if not document["runs"]:
        raise BadReport("its report holds no run")
    for run in document["runs"]:
        if run.get("results") is None:
            raise BadReport("its report holds no results, which means that the scan failed")
        report.findings += filter(None, (_sarif_finding(run, result) for result in run["results"]))
        for note in _notifications(run):
            paths = [_sarif_path(run, location) for location in note.get("locations") or ()]
            kind = f"{_at(note, 'descriptor.id')} {_at(note, 'message.text')}"
            report.failed |= dict.fromkeys(filter(None, paths), _file_failure(kind))
            if not any(paths) and (note.get("level") == "error" or _file_failure(kind).reason != "crash"):
                raise BadReport("its report holds an error, and does not say which file it concerns")
    return report


def _notifications(run: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    for invocation in run.get("invocations") or ():
        if invocation.get("executionSuccessful") is False:
            raise BadReport("its report says that the scan failed")
        for key in ("toolExecutionNotifications", "toolConfigurationNotifications"):
            notes = invocation.get(key) or ()
            yield from (note for note in notes if note.get("level", "warning") in ("warning", "error"))


def _sarif_finding(run: Mapping[str, Any], result: Mapping[str, Any]) -> EngineFinding | None:
    suppressions = result.get("suppressions") or ()
    is_suppressed = any(one.get("status", "accepted") == "accepted" for one in suppressions)
    is_gone = result.get("baselineState") == "absent"
    if is_suppressed or is_gone or result.get("kind") in ("pass", "notApplicable"):
        return None
    location = _at(result, "locations.0")
    name = (
        result.get("ruleId")
        or _at(result, "rule.id")
        or _at(run, f"tool.driver.rules.{result.get('ruleIndex')}.id")
    )
    return _finding(_sarif_path(run, location), name, _at(location, "physicalLocation.region.startLine"))


def _sarif_path(run: Mapping[str, Any], location: Any) -> str | None:
    artifact = _at(location, "physicalLocation.artifactLocation")
    uri = _at(artifact, "uri") or _at(run, f"artifacts.{_at(artifact, 'index')}.location.uri")
    if not isinstance(uri, str):
        return None
    return unquote(urlsplit(uri).path) if uri.startswith("file:") else uri
