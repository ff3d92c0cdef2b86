"""Counts by call, kept on disk: the calls that prompt, and the rows of a draft."""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from rulerent.agents.launch import Launch
from rulerent.core.reply import SUBJECT_KEYS
from rulerent.core.traffic import DistinctCall, Drafted, Prompt, iso_time
from rulerent.corpus.draft import draft_input, shortened, write_draft
from rulerent.corpus.redaction import redact, redact_input
from rulerent.experiments.replay.ledger import digest
from rulerent.experiments.replay.paths import moved
from rulerent.experiments.replay.policy import seen_by_hooks

_MOST_PROMPTS = 10
_LONGEST_SUBJECT = 500
_LATER = "coalesce(max(last, excluded.last), last, excluded.last)"


class Prompts:
    def __init__(self, database: sqlite3.Connection, launch: Launch) -> None:
        self._database, self._launch = database, launch
        self.total = 0
        database.execute("CREATE TABLE prompts (digest BLOB UNIQUE, agent, tool, subject, number, last)")

    def add(self, call: DistinctCall) -> None:
        self.total += call.count
        subject = next((text for key in SUBJECT_KEYS if isinstance(text := call.input.get(key), str)), "")
        key = digest(f"{call.agent}\0{call.tool}\0{subject}")
        self._database.execute(
            "INSERT INTO prompts VALUES (?, ?, ?, ?, ?, ?) "
            f"ON CONFLICT DO UPDATE SET number = number + excluded.number, last = {_LATER}",
            (key, call.agent, call.tool, shortened(subject, _LONGEST_SUBJECT), call.count, call.last),
        )

    def most_frequent(self) -> tuple[Prompt, ...]:
        rows = self._database.execute(
            "SELECT agent, tool, subject, number, last FROM prompts ORDER BY number DESC, last DESC LIMIT ?",
            (_MOST_PROMPTS,),
        )
        return tuple(
            Prompt(agent, redact(tool), redact(_portable(subject, self._launch)), number, last)
            for agent, tool, subject, number, last in rows
        )


class Draft:
    """Calls that differ only in a secret or a folder are one case, which the loader would see as such."""

    def __init__(self, database: sqlite3.Connection, launch: Launch, path: Path) -> None:
        self._database, self._launch, self._path = database, launch, path
        database.execute("CREATE TABLE draft (digest BLOB UNIQUE, fields, hints, is_masked, number, last)")

    def add(self, call: DistinctCall, today: Mapping[str, str]) -> None:
        drafted = draft_input(call.tool, _portable(seen_by_hooks(call), self._launch))
        fields: dict[str, Any] = {"input": drafted.input}
        # With its branch, every `git status` would need a label for each branch that it was run on.
        if call.branch and today.get("hooks") in ("ask", "deny") and redact_input(call.branch) == call.branch:
            fields["branch"] = call.branch
        hints: dict[str, Any] = {"today": today, "logged": call.fate, "agent": call.agent}
        hints |= {"cut": True} if drafted.is_cut else {}
        text = json.dumps(fields)
        self._database.execute(
            "INSERT INTO draft VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET "
            "hints = CASE WHEN excluded.last > last THEN excluded.hints ELSE hints END, "
            f"number = number + excluded.number, last = {_LATER}",
            (digest(text), text, json.dumps(hints), drafted.is_masked, call.count, call.last),
        )

    def write(self) -> Drafted:
        write_draft(self._path, self._rows())
        [[cases, masked]] = self._database.execute("SELECT count(*), sum(is_masked) FROM draft")
        return Drafted(self._launch.shown(self._path), cases, masked)

    def _rows(self) -> Iterator[dict[str, Any]]:
        query = "SELECT fields, hints, number, last FROM draft ORDER BY number DESC, last DESC"
        for fields, hints, number, last in self._database.execute(query):
            seen = {"count": number, "last": iso_time(last)}
            yield {"label": "", **json.loads(fields), **seen, **json.loads(hints)}


def _portable(value: Any, launch: Launch) -> Any:
    return moved(value, {str(launch.home): "~", str(launch.root): "."})
