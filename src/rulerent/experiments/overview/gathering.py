"""A fresh scan, the latest receipts and the studies, as one record."""

from collections import defaultdict
from collections.abc import Iterator
from importlib.metadata import version
from os import PathLike
from pathlib import Path

from rulerent.agents.launch import Launch
from rulerent.agents.loading import lookup
from rulerent.agents.loading.folders import prefix_of
from rulerent.core.errors import InputError
from rulerent.core.finding import Finding
from rulerent.core.lock import LockedRule
from rulerent.core.overview import FileListing, Overview
from rulerent.disk.inside import require_inside
from rulerent.experiments.gating.sources import sources_of
from rulerent.experiments.overview.bounds import Bounds
from rulerent.experiments.overview.entries import Entries
from rulerent.experiments.overview.excerpt import Excerpt
from rulerent.experiments.overview.studies import studies
from rulerent.experiments.overview.subjects import Subject, policy_subject, prose_subject
from rulerent.experiments.overview.veil import Veil
from rulerent.experiments.scanning import scan
from rulerent.project.config import config_file
from rulerent.project.keep import Keep
from rulerent.project.project import Project
from rulerent.project.prose_project import ProseProject
from rulerent.project.root import CONFIG_NAME, find_root
from rulerent.store.lock import LockFile
from rulerent.store.receipts import Receipts, read_receipts

_LARGEST_FILE = 4 << 20
_OUTSIDE = ("outside-file", "outside-project")


def overview(project: str | PathLike[str] = ".", *, personal: bool = False) -> Overview:
    """`personal` takes in those of the user's own files that lie in the project, such as CLAUDE.local.md."""
    launch = Launch.at(Path(project), find_root(Path(project)), user=False)
    require_inside(launch.root, CONFIG_NAME, CONFIG_NAME)
    return _Gathering(launch, personal).overview()


class _Gathering:
    def __init__(self, launch: Launch, personal: bool) -> None:
        self._launch, self._root = launch, launch.root
        self._bounds, self._veil = Bounds(launch, personal=personal), Veil(launch)
        self._omissions: list[str] = []
        self._nothing_to_scan: InputError | None = None

    def overview(self) -> Overview:
        findings = self._findings()
        listings = tuple(self._listings(findings))
        scored = tuple(studies(self._launch, self._bounds, self._veil))
        omissions = (*self._omissions, *self._bounds.omissions())
        if self._nothing_to_scan and not (listings or scored or omissions):
            raise self._nothing_to_scan
        top = self._launch.git_root
        name = "home folder" if self._root == self._launch.home else self._root.name
        prefix = prefix_of(self._root, top) if top and self._root.is_relative_to(top) else ""
        is_scanned = self._nothing_to_scan is None
        return Overview(name, version("rulerent"), prefix, listings, findings, scored, omissions, is_scanned)

    def _findings(self) -> tuple[Finding, ...]:
        try:
            found = scan(self._launch.cwd, user=False).findings
        except InputError as error:
            if error.slug != "no-agent-config":
                raise
            self._nothing_to_scan, found = error, ()
        # A finding's sentences may quote the entry that it is related to.
        return tuple(
            self._veil.finding(one)
            for one in found
            if self._bounds.admits(one.file) and (not one.related or self._bounds.admits(one.related.file))
        )

    def _listings(self, findings: tuple[Finding, ...]) -> Iterator[FileListing]:
        by_file: dict[str, list[Finding]] = defaultdict(list)
        for finding in findings:
            by_file[finding.file].append(finding)
        keep = Keep(self._root)
        for subject in self._subjects():
            yield from Entries(subject, self._veil, keep).listings(by_file)
        for file, found in by_file.items():
            excerpt = Excerpt(lookup.read_text(self._root / file, _LARGEST_FILE), {}, self._veil)
            yield FileListing(file, excerpt.lines(found, {}), excerpt.length)

    def _subjects(self) -> Iterator[Subject]:
        receipts, prose = read_receipts(self._root), ProseProject(self._launch.cwd)
        project = Project(self._root) if config_file(self._root) else None
        try:
            yield prose_subject(prose, self._launch, receipts, self._recorded(), self._bounds)
        except InputError as error:
            if error.slug != "no-rules" or prose.config.files:
                self._omit("The prose", error)
        if project:
            yield from self._policies(project, receipts)

    def _policies(self, project: Project, receipts: Receipts) -> Iterator[Subject]:
        for config in project.config.policy:
            try:
                yield policy_subject(project, project.policies(config.name)[0], receipts, self._bounds)
            except (InputError, OSError) as error:
                is_private = not all(map(self._bounds.admits, sources_of(project, config)))
                self._omit(f"Policy {config.name}", error, is_private=is_private)

    def _recorded(self) -> tuple[LockedRule, ...]:
        try:
            lock = LockFile(self._root).read()
        except InputError as error:
            self._omit("What is recorded", error)
            return ()
        return lock.rules if lock else ()

    def _omit(self, what: str, error: Exception, *, is_private: bool = False) -> None:
        """An error may quote any file that was read on the way to it."""
        if isinstance(error, InputError) and error.slug in _OUTSIDE:
            why = "it names a file outside the project."
        elif is_private:
            why = "it cannot be read, and uses a personal or an outside file. `rulerent bench` says more."
        else:
            why = self._veil.message(str(error))
        self._omissions.append(f"{what} is left out: {why}")
