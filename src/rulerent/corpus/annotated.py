"""semgrep's test files. Each line below a `ruleid:` or `ok:` comment is a case, within its whole file."""

import glob
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from rulerent.core.case import Case, Label
from rulerent.core.errors import InputError
from rulerent.corpus.formats import read_cases
from rulerent.corpus.placeholders import AT_SIGN
from rulerent.corpus.source import Source
from rulerent.corpus.text import read_text
from rulerent.disk.reading import is_file, is_folder

_LABELS = {"ruleid": Label.FLAG, "todoruleid": Label.KNOWN_GAP, "ok": Label.PASS, "todook": Label.PASS}
_ANNOTATION = re.compile(
    r"""(?x)
    (?P<opening>\{?/\*+|\(\*|<!--|<%\#|\{\#|//+|\#+|--|;+)\s*
    (?P<word>(?:todo)?(?:ruleid|ok))\s*:\s*
    (?:(?:deep|pro)(?:todo)?(?:ruleid|ok)\s*:\s*)*
    (?P<ids>\w[\w.-]*?(?:\s*,\s*\w[\w.-]*?)*)
    \s*(?:\*+/\}?|\*\)|-->|%>|\#\})?\s*$"""
)
_LONGEST_LINE = 2000
_ROWS_ONLY = (".jsonl", ".ndjson", ".csv", ".tsv")
_ROWS_FIRST = (".json", ".yaml", ".yml", ".txt")
_NO_SOURCE = (".pyc", ".class", ".png", ".jpg", ".gif", ".pdf", ".zip", ".gz")


def with_folders_opened(root: Path, refs: Iterable[str]) -> list[str]:
    """A folder stands for every file below it, as it does for `semgrep --test`."""
    return [f"{glob.escape(ref)}/**/*" if is_folder(root / ref) else ref for ref in refs]


def read_scanner_cases(path: Path, source: Source, rule_files: Collection[str] = ()) -> list[Case]:
    """A corpus in one of the usual formats, or a test file. One glob may name both rules and their tests."""
    suffix = path.suffix.lower()
    if source.name in rule_files or ".fixed" in path.suffixes:
        return []
    if suffix in _ROWS_ONLY or not is_file(path):
        return read_cases(path, source)
    if suffix in _ROWS_FIRST and ".test" not in path.suffixes:
        try:
            return read_cases(path, source)
        except InputError:
            with suppress(InputError):
                if cases := _read_annotated(path, source):
                    return cases
            raise
    cases = [] if suffix in _NO_SOURCE else _read_annotated(path, source)
    if not cases:
        source.warn("this file has no `ruleid:` or `ok:` comment above a line, so it gives no case.", 1)
    return cases


def _read_annotated(path: Path, source: Source) -> list[Case]:
    text = read_text(path, source)
    # The file is scanned as it stands, so nothing in it is a placeholder.
    content = text.replace("@", AT_SIGN) if re.search(r"@[\w.-]+@", text) else text
    cases = []
    for line, label, ids in _marked_lines(text):
        # A folder such as tests/ says nothing of where such code lives, and scanners skip it.
        payload = {"path": path.name, "text": content, "line": line, "about": ids}
        name = f"{source.name}:{line}"
        if label is Label.PASS:
            # `ok: a` says that rule a must be silent here. It says nothing of rule b.
            payload, name = {**payload, "only": ids}, f"{name}:ok"
        elif label is Label.KNOWN_GAP:
            name = f"{name}:todo"
        cases.append(Case(name, payload, label, source.name, line))
    return cases


def _marked_lines(text: str) -> Iterator[tuple[int, Label, list[str]]]:
    waiting: dict[Label, list[str]] = {}
    for number, line in enumerate(text.split("\n"), 1):
        match = _ANNOTATION.search(line) if len(line) < _LONGEST_LINE else None
        if not match or line[: match.start()].strip():
            # A line that must be flagged already is no gap.
            if Label.FLAG in waiting:
                waiting.pop(Label.KNOWN_GAP, None)
            yield from ((number, label, sorted(set(ids))) for label, ids in waiting.items())
            waiting = {}
        if match:
            waiting.setdefault(_LABELS[match["word"]], []).extend(re.split(r"\s*,\s*", match["ids"]))
