"""The files that people write for rulerent, and those that it writes itself."""

import tomllib
from contextlib import suppress
from dataclasses import replace

from properties.checks.common import as_text, assert_is_line, folder, launch, saved

from rulerent.agents.codex.config import read_config as codex_config
from rulerent.agents.codex.files import load_toml
from rulerent.core.errors import InputError
from rulerent.core.reply import Reply, Work
from rulerent.corpus.annotated import read_scanner_cases
from rulerent.corpus.formats import read_cases
from rulerent.corpus.probes.files import load_probes
from rulerent.corpus.probes.judging import describe, judge
from rulerent.corpus.probes.writing import probe_table, probes_toml
from rulerent.corpus.source import Source
from rulerent.project.config import read_config
from rulerent.store.lock import LockFile, lock_text


def corpus(names, data):
    for name in names:
        read = read_scanner_cases if name.endswith(".py") else read_cases
        try:
            lines = [case.line for case in read(saved(name, data), Source(name))]
        except InputError as error:
            lines = [error.line]
        assert all(line is None or 1 <= line <= len(data) + 1 for line in lines), "no such line"


def probes(data):
    saved("probes.toml", data)
    found = load_probes(folder(), ["probes.toml"])
    for probe in found:
        assert describe(probe)
        judge(probe, Reply("foo add x", work=Work()))
    saved("probes.toml", probes_toml(found).encode())
    again = load_probes(folder(), ["probes.toml"])
    assert repr([probe_table(one) for one in again]) == repr([probe_table(one) for one in found])


def config(data):
    """rulerent.toml, rulerent.lock and Codex's config.toml."""
    text = as_text(data)
    with suppress(ValueError, RecursionError):
        expected = tomllib.loads(text)
        assert repr(load_toml(text)) == repr(expected)
    (folder() / ".codex").mkdir(exist_ok=True)
    saved(".codex/config.toml", data)
    for fault in codex_config(replace(launch(), cwd=folder())).faults:
        assert_is_line(fault.line, text)
    saved("rulerent.toml", data)
    saved("rulerent.lock", data)
    with suppress(InputError):
        lock = LockFile(folder()).read()
        saved("rulerent.lock", lock_text(lock).encode())
        assert repr(_written_lock()) == repr(lock)
    try:
        read_config(folder())
    except InputError as error:
        assert_is_line(error.line, text)


def _written_lock():
    try:
        return LockFile(folder()).read()
    except InputError as error:
        raise AssertionError("a lock that was written cannot be read") from error
