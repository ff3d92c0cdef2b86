"""The logs that some paths lead to, read a line at a time."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from rulerent.agents.logs import claude
from rulerent.agents.logs.codex import CodexLog
from rulerent.agents.logs.records import LONGEST_LINE, BadLine, decode, lines_of, name_in
from rulerent.core.errors import InputError
from rulerent.core.traffic import Ending, LoggedCall, Reading
from rulerent.disk.reading import is_file, is_folder, open_regular

_MEGABYTE = 1_000_000
_SUFFIXES = (".jsonl", ".ndjson")
_PACKED = (".jsonl.gz", ".jsonl.zst")
_OF_A_SESSION = ("user", "assistant", "session_meta")
_WHERE = "Claude Code keeps its logs in ~/.claude/projects, and Codex in ~/.codex/sessions."


class Logs:
    def __init__(self, paths: Sequence[Path]) -> None:
        self.reading = Reading()
        self._files = {path: self._files_of(path) for path in paths}
        self._size = sum(_size(file) for file in {file for files in self._files.values() for file in files})
        self._bytes_read = 0
        self._sessions: set[Path] = set()
        """The files that are an agent's log, with calls or without."""

    @property
    def megabytes(self) -> int:
        return self._size // _MEGABYTE

    def read(self, on_megabyte: Callable[[], None] = lambda: None) -> Iterator[LoggedCall | Ending]:
        """Every call, repeats included. An ending comes after its call."""
        has_calls: dict[Path, bool] = {}
        for file in (file for files in self._files.values() for file in files):
            if file in has_calls:
                continue
            has_calls[file] = False
            for entry in self._read_file(file, on_megabyte):
                has_calls[file] |= isinstance(entry, LoggedCall)
                yield entry
        for path, files in self._files.items():
            # Among the files that a glob names, some are sessions in which the user only talked.
            is_excused = any(has_calls.values()) and self._sessions.intersection(files)
            if not is_excused and not any(has_calls[file] for file in files):
                raise self._no_calls(path)

    def _files_of(self, path: Path) -> list[Path]:
        if is_file(path):
            return [path.resolve()]
        if not is_folder(path):
            raise InputError(
                f"this is no file or folder, so there is no log to replay. {_WHERE}",
                slug="missing-log",
                file=str(path),
            )
        found: list[Path] = []
        for folder, _, names in os.walk(path.resolve(), onerror=self._pass_over):
            found += (Path(folder, name) for name in names if name.lower().endswith(_SUFFIXES))
            if any(name.endswith(_PACKED) for name in names):
                self.reading.warnings.append(
                    f"{folder} has compressed logs, which are not read. Unpack them."
                )
        # Opening a FIFO would wait for ever.
        return sorted(file.resolve() for file in found if is_file(file))

    def _read_file(self, path: Path, on_megabyte: Callable[[], None]) -> Iterator[LoggedCall | Ending]:
        codex = CodexLog(self.reading)
        try:
            with open_regular(path) as file:
                self.reading.files += 1
                for number, line in enumerate(self._metered(file, on_megabyte), 1):
                    if line is None or not line.isspace():
                        yield from self._read_line(line, codex, path, number)
        except OSError as error:
            self._pass_over(error)
        yield from codex.close()

    def _metered(self, file: BinaryIO, on_megabyte: Callable[[], None]) -> Iterator[bytes | None]:
        for line in lines_of(file):
            before = self._bytes_read // _MEGABYTE
            self._bytes_read += LONGEST_LINE if line is None else len(line)
            for _ in range(before, self._bytes_read // _MEGABYTE):
                on_megabyte()
            yield line

    def _read_line(
        self, line: bytes | None, codex: CodexLog, path: Path, number: int
    ) -> list[LoggedCall | Ending]:
        self.reading.lines += 1
        try:
            record = decode(line)
            if name_in(record, "type") in _OF_A_SESSION:
                self._sessions.add(path)
            return list(codex.read_line(record)) if "payload" in record else claude.read_line(record)
        except BadLine:
            self.reading.bad_lines += 1
            self.reading.first_bad_line = self.reading.first_bad_line or f"{path}:{number}"
            return []

    def _pass_over(self, error: OSError) -> None:
        self.reading.warnings.append(
            f"{error.filename or 'A log'} cannot be read ({error.strerror}), so its calls are missing."
        )

    def _no_calls(self, path: Path) -> InputError:
        reading = self.reading
        bad = (
            f"{reading.bad_lines:,} of {reading.lines:,} lines could not be read. A log is JSON Lines in "
            "UTF-8, as the agent wrote it."
            if reading.bad_lines
            else ""
        )
        remarks = " ".join(filter(None, (bad, *reading.warnings[:3], _WHERE)))
        return InputError(
            f"no tool call is logged here, so there is nothing to replay. {remarks}",
            slug="no-calls",
            file=str(path),
        )


def _size(file: Path) -> int:
    try:
        return file.stat().st_size
    except OSError:
        return 0
