"""The report as SARIF 2.1.0, for code scanning."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import quote

from rulerent.core.digest import digest
from rulerent.core.finding import Finding, Place
from rulerent.core.overview import Entry, EntryStatus, Overview
from rulerent.reports import overview_words as words
from rulerent.reports.format import Document
from rulerent.reports.layout import printable, shortened

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {"broken": "error", "inconclusive": "warning", "dead": "warning", "ignored": "warning"}
_QUIET = (EntryStatus.LOAD_BEARING, EntryStatus.NOT_MEASURED)
_ORDER = ("error", "warning", "note")


@dataclass(frozen=True)
class _Alert:
    check: str
    description: str
    level: str
    message: str
    place: Place
    end_line: int
    identity: tuple[str | None, ...]
    """What stays the same when lines move."""
    related: Place | None = None


def sarif_report(overview: Overview) -> str:
    alerts = [*map(_of_finding, overview.findings)]
    alerts += (_of_entry(entry) for entry in overview.entries if entry.status not in _QUIET)
    alerts.sort(key=lambda alert: _ORDER.index(alert.level))
    checks: dict[str, _Alert] = {}
    for alert in alerts:
        checks.setdefault(alert.check, alert)
    driver = {"name": "rulerent", "fullName": words.MARK, "version": overview.release}
    notices = [{"level": "warning", "message": _message(text)} for text in overview.omissions]
    run = {
        "tool": {"driver": {**driver, "rules": [*map(_descriptor, checks.values())]}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notices}],
        "results": [*_results(alerts, list(checks), overview.prefix)],
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _of_finding(finding: Finding) -> _Alert:
    return _Alert(
        f"scan/{finding.code}",
        f"rulerent scan reports {finding.code} in an agent's config, without running anything.",
        finding.severity,
        finding.message,
        Place(finding.file, finding.line, finding.text),
        finding.line,
        (finding.file, " ".join(finding.text.split())),
        finding.related,
    )


def _of_entry(entry: Entry) -> _Alert:
    kind = words.kind(entry)
    opening = f"Rule {entry.id} of {f'policy {entry.policy}' if entry.policy else 'the prose'}"
    said = words.meaning(entry), *words.evidence(entry), *words.caveats(entry), words.next_step(entry)
    return _Alert(
        f"verdict/{kind}",
        words.MEANINGS.get(kind, words.MEANINGS[entry.status]),
        _LEVELS.get(kind, "note"),
        f"{opening} is {words.label(entry)}. {' '.join(said)}",
        Place(entry.file, entry.line, entry.text),
        entry.end_line,
        (entry.policy, entry.id),
    )


def _descriptor(alert: _Alert) -> Document:
    group, _, name = alert.check.partition("/")
    return {
        "id": alert.check,
        "shortDescription": {"text": f"{group.capitalize()}: {name}"},
        "fullDescription": {"text": alert.description},
        "help": {"text": f"{alert.description} Each result says what to do."},
        "defaultConfiguration": {"level": alert.level},
        "properties": {"tags": ["agent-config", group]},
    }


def _results(alerts: list[_Alert], checks: list[str], prefix: str) -> Iterator[Document]:
    seen: Counter[str] = Counter()
    for alert in alerts:
        key = digest(alert.check, *alert.identity)[:32]
        seen[key] += 1
        result = {
            "ruleId": alert.check,
            "ruleIndex": checks.index(alert.check),
            "level": alert.level,
            "message": _message(alert.message),
            "locations": [_location(alert.place, alert.end_line, prefix)],
            "partialFingerprints": {"rulerent/v1": f"{key}:{seen[key]}"},
        }
        if related := alert.related:
            about = {"id": 1, "message": _message(shortened(related.text, 200) or "The related entry.")}
            result["relatedLocations"] = [_location(related, related.line, prefix) | about]
        yield result


def _location(place: Place, end_line: int, prefix: str) -> Document:
    uri = quote(os.fsencode(prefix + place.file))
    return {
        "physicalLocation": {
            "artifactLocation": {"uri": uri, "uriBaseId": "%SRCROOT%"},
            "region": {"startLine": max(place.line, 1), "endLine": max(place.line, end_line, 1)},
        }
    }


def _message(text: str) -> Document:
    """In SARIF's plain text, square brackets make a link and braces a placeholder."""
    plain = re.sub(r"[\\\[\]]", r"\\\g<0>", printable(text))
    return {"text": plain.replace("{", "{{").replace("}", "}}")}
