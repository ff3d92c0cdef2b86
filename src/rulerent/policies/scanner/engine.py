"""One run of the engine over a tree of files, in a scratch copy."""

import os
import re
import shlex
import shutil
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from urllib.parse import unquote

from rulerent.core.outcome import Unscored
from rulerent.disk.inside import real
from rulerent.policies.failures import failure
from rulerent.policies.scanner.presets import PRESETS
from rulerent.policies.scanner.report import BadReport, PlaceOf, Report, read_report
from rulerent.policies.scanner.targets import collides
from rulerent.project.rules import PolicyRules
from rulerent.workspace.copy import Copy
from rulerent.workspace.files import remove
from rulerent.workspace.process import Finished
from rulerent.workspace.scratch import Workspace

RUN_FAILED = "the scan failed"
"""Starts the detail of a failure that all cases of a run share, though one may have caused it."""
_IN_THE_WAY = Unscored("indeterminate", "the engine reads a config at this path. Give the case another")
_REPORT = "report"
_LONG_AGO = 10**9
_WORD = re.compile(r"[\w+/-]{4,}")


@dataclass(frozen=True)
class Scan:
    report: Report
    """Its paths are places in the tree."""
    unopened: frozenset[str]


class Engine:
    def __init__(self, rules: PolicyRules, workspace: Workspace) -> None:
        self._config, self._workspace = rules.config, workspace
        self._paths = [file.path for file in rules.files]
        self._preset = PRESETS.get(rules.config.preset or "")
        self._results = rules.config.results or (self._preset.results if self._preset else {})
        self._unchecked = self._preset.unchecked if self._preset and not rules.config.run else None

    def scan(
        self, copy: Copy, folder_name: str, tree: Mapping[str, str], is_original: bool
    ) -> Scan | Unscored:
        """A preset starts in the folder of the cases. The user's command starts in the project's root."""
        folder = (copy.root if self._config.run else copy.tmp) / folder_name
        while os.path.lexists(folder):
            folder = folder.with_name(folder.name + folder_name)
        beside = self._preset.beside(copy.root, self._paths[0]) if self._preset else {}
        ousted = {place: _IN_THE_WAY for place in tree if any(collides(place, one) for one in beside)}
        files = {place: text.encode() for place, text in tree.items() if place not in ousted} | beside
        try:
            _write(folder, files)
            finished = self._finish(copy, folder, is_original)
            report = self._answer(copy, finished, partial(_place_of, folder, files), tree.values())
            report.failed |= ousted
            return Scan(report, frozenset() if self._preset else _unopened(folder, tree))
        except _Failed as failed:
            return failed.why
        except BadReport as error:
            return Unscored("crash", f"{RUN_FAILED}: {error}")
        except OSError as error:
            return Unscored("crash", f"{RUN_FAILED}: it could not be set up ({error.strerror})")
        finally:
            remove(folder)

    def _finish(self, copy: Copy, folder: Path, is_original: bool) -> Finished:
        remove(copy.tmp / _REPORT)
        argv, cwd = self._command(copy, folder, copy.tmp / _REPORT)
        offline = self._preset.env if self._preset else {}
        env = {**self._workspace.environment_in(copy), **offline, **self._config.env, "PWD": str(cwd)}
        if not shutil.which(argv[0], path=env["PATH"]):
            raise _Failed(Unscored("crash", f"{argv[0]} is not on PATH"))
        if (option := self._unchecked) and not is_original:
            finished = self._workspace.run(copy, [*argv, option], b"", cwd, env, self._config.timeout)
            if finished.status == 0 or finished.cut:
                return finished
            # An old release lacks the option. With it, one bad pattern stops the whole scan.
            self._unchecked = None
        return self._workspace.run(copy, argv, b"", cwd, env, self._config.timeout)

    def _answer(self, copy: Copy, finished: Finished, place_of: PlaceOf, texts: Iterable[str]) -> Report:
        # Stdout may be a report that quotes a traceback from a case.
        why = failure(replace(finished, stdout=""), (), self._config.timeout)
        if why and (finished.cut or finished.status < 0):
            raise BadReport(why.detail) if finished.cut == "flood" else _Failed(why)
        if not why and (report := self._report(finished, copy.tmp / _REPORT, place_of)):
            return report
        said = _without_cases(why.detail if why else _last_words(finished), texts)
        what = f"exit status {finished.status}, which is no answer" if finished.status else "no report"
        detail = f"{what}: {said}" if said else what
        raise BadReport(detail.replace(str(copy.base), "<scratch>")[:300])

    def _report(self, finished: Finished, file: Path, place_of: PlaceOf) -> Report | None:
        """None unless the exit status says that the scan was finished."""
        is_on_stdout = self._config.run is not None and "{report}" not in self._config.run
        if not is_on_stdout and (file.is_symlink() or not file.is_file()):
            return None
        text = finished.stdout if is_on_stdout else file.read_text("utf-8-sig", errors="replace")
        if finished.status in (0, *self._config.pass_exits):
            return read_report(text, self._results, place_of)
        # Status 1 is how engines say that they found something, and also that they failed.
        may_have_found = finished.status == 1 and self._config.run
        # semgrep goes on without a rule that it cannot use, and says so with status 2.
        may_have_refused = finished.status == 2 and self._config.preset == "semgrep"
        try:
            report = read_report(text, self._results, place_of)
        except BadReport:
            # What is wrong with a report says more than the status, which may only mean findings.
            if may_have_found and text.strip():
                raise
            return None
        is_finished = (may_have_found and report.findings) or (may_have_refused and report.refused)
        return report if is_finished else None

    def _command(self, copy: Copy, folder: Path, report: Path) -> tuple[list[str], Path]:
        if self._config.run is None:
            assert self._preset
            # semgrep puts a config's path into its ids, which must be the same in every copy.
            configs = [os.path.relpath(copy.root / path, folder) for path in self._paths]
            return self._preset.command(configs, str(report)), folder
        values = {"cases": folder.name, "report": str(report), "config": self._paths[0]}
        line = re.sub(r"\{(cases|report|config)\}", lambda at: shlex.quote(values[at[1]]), self._config.run)
        return ["/bin/sh", "-c", line], copy.root


class _Failed(Exception):
    def __init__(self, why: Unscored) -> None:
        self.why = why


def _write(folder: Path, files: Mapping[str, bytes]) -> None:
    folder.mkdir()
    for place, content in files.items():
        path = folder / place
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        os.utime(path, (_LONG_AGO, path.stat().st_mtime))


def _unopened(folder: Path, places: Iterable[str]) -> frozenset[str]:
    """The files that the engine never read. None, where the file system does not record reads."""

    def is_unread(place: str) -> bool:
        path = folder / place
        return path.is_file() and path.stat().st_atime <= _LONG_AGO and real(path) == path

    unread = sorted(filter(is_unread, places))
    if unread:
        (folder / unread[0]).read_bytes()
    return frozenset() if not unread or is_unread(unread[0]) else frozenset(unread)


def _place_of(folder: Path, places: Collection[str], path: str) -> str | None:
    """Engines give a path whole, from the folder or from where they started, and SARIF may encode it."""
    for spelling in (path, unquote(path)):
        for start in (folder, folder.parent):
            place = os.path.normpath(start / spelling).removeprefix(f"{folder}/")
            if place in places:
                return place
    return None


def _last_words(finished: Finished) -> str:
    lines = re.sub(r"\x1b\[[\d;]*m", "", finished.stderr).strip().splitlines()
    # A Go program that panics says why before it prints its stack.
    panics = [line for line in lines if line.startswith("panic: ")]
    return "".join(panics[:1] or lines[-1:])


def _without_cases(said: str, texts: Iterable[str]) -> str:
    """An engine's message may quote a case, and so a secret."""
    whole = "\n".join(texts)
    secrets = {word for word in _WORD.findall(whole) if len(word) >= 8}
    return _WORD.sub(
        lambda word: "…" if word[0] in whole or any(one in word[0] for one in secrets) else word[0], said
    )
