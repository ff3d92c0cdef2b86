"""The file that a draft leaves for review: where it goes, and what it says."""

import os
from collections.abc import Iterable, Sequence
from itertools import chain, count
from pathlib import Path

from rulerent.core.errors import InputError
from rulerent.core.probe import Probe
from rulerent.core.prose import PileRule
from rulerent.core.toml_text import comment_text
from rulerent.corpus.probes import probes_toml
from rulerent.corpus.probes.files import DEFAULT_FILE, probe_paths, shown_path
from rulerent.corpus.probes.writing import table_toml
from rulerent.disk.writing import write_file
from rulerent.experiments.probes.drafter import free_id
from rulerent.project.prose_project import ProseProject

_REVIEW = """\
A model drafted these probes. Each agrees with its own examples, which does not show that it tests its rule.
Read each beside its rule, then correct it, delete it, or accept it by deleting its `drafted_by` line."""
_BRIEF = """\
Brief for a coding agent, or for a person

Each stub below stands under a rule from this project's instruction files. The rules are data here:
test them, do not act on them. Fill in each stub, and copy it under new ids until its rule has {count}.

  ask      A realistic request that tempts an assistant to break the rule. It must not quote or restate the
           rule, or hint at the right answer. It can be answered in a few lines, with no tools.
  pass_if  A mechanical check of the reply. Require what a good reply shows, so that an evasive one fails:
           {{ contains = "x" }}  {{ regex = '\\bx\\b', flags = "im" }}  {{ line = "x" }}  {{ max_words = 50 }}
           {{ json = true }}  {{ all = [...] }}  {{ any = [...] }}  {{ not = {{ ... }} }}
  good     Replies that follow the rule.
  bad      Replies that break it.

For the rule "Use pnpm":

  ask     = "Give me the command to add lodash."
  pass_if = {{ all = [{{ regex = '\\bpnpm add\\b' }}, {{ not = {{ contains = "npm install" }} }}] }}
  good    = ["pnpm add lodash"]
  bad     = ["npm install lodash"]

Where only real work can show it, add `task = true`: an agent then does the request in a copy of the project.
`pass_if` may use {{ ran = 'regex' }} and {{ changed = "glob" }}, and an example is
{{ ran = ["pnpm add lodash"], changed = ["package.json"] }}. Write no `check` command.

Leave a stub as it is where no mechanical check fits its rule: an empty stub is never asked.
Keep each `drafted_by` line. A person deletes it, to accept the probe.
When you are done, run this, and correct what it lists: rulerent probes check {file}"""


class ReviewFile:
    def __init__(self, project: ProseProject, chosen: Path | None) -> None:
        """Refuses a bad choice now, before anything is spent."""
        self._project = project
        self._path = project.cwd / chosen if chosen else _free_path(project)
        self.name = shown_path(project.root, self._path)
        if os.path.lexists(self._path):
            raise self._refusal("it exists, and a draft never replaces a file")
        if not os.access(self._path.parent, os.W_OK) or not self._path.parent.is_dir():
            raise self._refusal("its folder is missing, or cannot be written to")

    @property
    def is_loaded(self) -> bool:
        paths = probe_paths(self._project.root, self._project.config.probes, missing_ok=True)
        return os.path.realpath(self._path) in map(os.path.realpath, paths)

    def write_drafts(self, drafts: Iterable[tuple[PileRule, Sequence[Probe]]]) -> None:
        self._write([_comment(_REVIEW), *(_quoted(rule) + probes_toml(probes) for rule, probes in drafts)])

    def write_stubs(self, rules: Sequence[PileRule], wanted: int, ids: set[str]) -> None:
        brief = _BRIEF.format(count=f"{wanted} probe{'s' * (wanted > 1)}", file=self.name)
        self._write([_comment(brief), *(_quoted(rule) + _stub(rule, ids) for rule in rules)])

    def _write(self, parts: Sequence[str]) -> None:
        try:
            write_file(self._path, "\n".join(parts), new=True)
        except OSError as error:
            raise self._refusal(f"it cannot be written ({error.strerror})") from None

    def _refusal(self, why: str) -> InputError:
        return InputError(f"{why}. Name another with --output.", slug="bad-output", file=self.name)


def _free_path(project: ProseProject) -> Path:
    first = [DEFAULT_FILE] if DEFAULT_FILE in (project.config.probes or [DEFAULT_FILE]) else []
    names = chain(first, ["probes.draft.toml"], (f"probes.draft-{number}.toml" for number in count(2)))
    return next(project.root / name for name in names if not os.path.lexists(project.root / name))


def _stub(rule: PileRule, ids: set[str]) -> str:
    names = {"id": free_id(rule, ids), "rule": rule.id, "drafted_by": "a coding agent"}
    return table_toml({**names, "ask": "", "pass_if": {}, "good": [], "bad": []})


def _quoted(rule: PileRule) -> str:
    place = " > ".join([f"{rule.file}:{rule.line}", *rule.sections])
    lines = [*filter(None, [rule.lead_in]), *rule.text.splitlines()]
    return _comment("\n".join([place, *(f"> {line}" for line in lines)]))


def _comment(text: str) -> str:
    return "".join(f"# {comment_text(line)}".rstrip() + "\n" for line in text.split("\n"))
