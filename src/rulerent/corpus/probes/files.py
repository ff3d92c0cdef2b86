"""Files of probes."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rulerent.core.errors import InputError
from rulerent.core.hints import did_you_mean
from rulerent.core.limits import PROBES, PROBES_SIZE
from rulerent.core.probe import Probe
from rulerent.corpus.probes.reading import is_stub, read_probe
from rulerent.corpus.probes.table import TomlPlace
from rulerent.disk.globs import matches
from rulerent.disk.globs import shown_path as shown_path
from rulerent.disk.inside import require_inside
from rulerent.disk.missing import path_hint
from rulerent.syntax.toml_tables import TomlFile, read_toml

DEFAULT_FILE = "probes.toml"
SLUG = "bad-probe"
_HEADER = re.compile(r"[ \t]*\[\[\s*probe\s*\]\]")
_DRAFT = "`rulerent probes draft` writes some"


@dataclass
class ProbeSet:
    """Reading goes on past a faulty probe, so that all faults can be listed at once."""

    by_id: dict[str, Probe] = field(default_factory=dict)
    faults: list[InputError] = field(default_factory=list)
    stubs: int = 0
    files: list[str] = field(default_factory=list)

    @property
    def probes(self) -> list[Probe]:
        return list(self.by_id.values())

    def add(self, file: TomlFile) -> None:
        self.files.append(file.name)
        tables = file.data.get("probe", [])
        if not isinstance(tables, list):
            raise file.error("each probe starts with [[probe]], in double brackets. Correct it.", "probe")
        PROBES.check(len(self.by_id) + len(self.faults) + len(tables), file.name)
        lines = [number for number, line in enumerate(file.text.split("\n"), 1) if _HEADER.match(line)]
        if len(lines) != len(tables):
            lines = [file.line_of("probe") or 1] * len(tables)
        for index, (table, line) in enumerate(zip(tables, lines, strict=True)):
            if is_stub(table):
                self.stubs += 1
                continue
            try:
                self._keep(read_probe(TomlPlace(file, ("probe", index)), table, line))
            except InputError as fault:
                self.faults.append(fault)

    def require_some(self) -> None:
        if not self.by_id and not self.faults:
            remedy = "Fill in its stubs" if self.stubs else f"Add a [[probe]] table; {_DRAFT}"
            message = f"it holds no probe, so there is nothing to ask. {remedy}."
            raise InputError(message, slug="no-probes", file=", ".join(self.files))

    def sound(self) -> list[Probe]:
        if self.faults:
            raise self.faults[0]
        return self.probes

    def _keep(self, probe: Probe) -> None:
        first = self.by_id.setdefault(probe.id, probe)
        if first is not probe:
            message = f"the id {probe.id!r} is taken, at {first.file}:{first.line}. Give this probe another."
            raise InputError(message, slug="duplicate-probe", file=probe.file, line=probe.line)


def load_probes(root: Path, entries: Sequence[str]) -> list[Probe]:
    """`entries` are files or globs; none means probes.toml. It gives at least one probe, and never a stub."""
    found = read_probe_files(root, entries)
    found.require_some()
    return found.sound()


def parse_probes(file: TomlFile) -> list[Probe]:
    """The [[probe]] tables of any file, stubs left out."""
    found = ProbeSet()
    found.add(file)
    return found.sound()


def read_probe_files(root: Path, entries: Sequence[str], *, missing_ok: bool = False) -> ProbeSet:
    found = ProbeSet()
    for path in probe_paths(root, entries, missing_ok=missing_ok):
        try:
            found.add(_read(root, path))
        except InputError as fault:
            found.faults.append(fault)
    return found


def probe_paths(root: Path, entries: Sequence[str], *, missing_ok: bool = False) -> Iterator[Path]:
    seen = set()
    for entry in entries or [DEFAULT_FILE]:
        names = [entry] if os.path.lexists(root / entry) else matches(root, entry)
        if not names and not missing_ok:
            raise _missing(root, entry)
        for path in (root / name for name in names):
            if (real := os.path.realpath(path)) not in seen:
                seen.add(real)
                yield path


def _read(root: Path, path: Path) -> TomlFile:
    name = shown_path(root, path)
    # A probe is sent to a model, and a cloned repository chooses which files are probes.
    require_inside(root, path, "this file of probes", file=name)
    file = read_toml(path, name, SLUG, PROBES_SIZE)
    for key in file.data:
        if key != "probe":
            hint = did_you_mean(key, ["probe"], "[[{}]]")
            raise file.error(
                f"`{key}` would have no effect here.{hint} Start each probe with [[probe]].", key
            )
    return file


def _missing(root: Path, entry: str) -> InputError:
    hint = path_hint(root, entry) or did_you_mean(entry, (path.name for path in root.glob("*probe*.toml")))
    message = (
        f"there is no such file, so there is no probe to ask.{hint} {_DRAFT}, with a model or as stubs; "
        "`probes` under [prose] in rulerent.toml names other files."
    )
    return InputError(message, slug="no-probes", file=shown_path(root, root / entry))
