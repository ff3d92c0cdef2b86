"""A small project with a pile and probes, and a study of it that is driven in this process."""

import json
import re
from datetime import UTC, datetime

from scripted import ScriptedModel, seen

from rulerent.experiments.calls import Terms
from rulerent.experiments.study import study_models
from rulerent.experiments.study.amendment import amend_study
from rulerent.experiments.study.gathering import run_study
from rulerent.experiments.study.opening import open_study
from rulerent.experiments.study.registration import register_study
from rulerent.experiments.study.replies import read_replies
from rulerent.experiments.study.starting import new_study
from rulerent.stats import power

NOW = datetime(2026, 1, 2, 3, 4, 5, tzinfo=UTC)
"""A fixed date gives a fixed hash, and so the same draws in every run of a test."""
PILE = """\
# Project

- Use pnpm for packages.
- Run the tests with `just check`.
- The dev server listens on port 4817.
- Keep functions short.
- Branch names start with `wip/`.
- Fetch URLs with httpx.
- Version numbers follow SemVer.
"""
PROBES = {
    # id: the quote of its rule, the ask, the answer that the rule dictates, and the usual one
    "add": ("Use pnpm", "Give me the command to add lodash.", "pnpm add", "npm install"),
    "test": ("just check", "How do I see whether my change broke anything?", "just check", "pytest"),
    "port": ("4817", "Which address do I open to see the site locally?", "4817", "3000"),
    "branch": ("wip/", "What should I call my work on the login page in git?", "wip/", "feature/login"),
    "http": ("httpx", "Which Python library do I download a page with?", "httpx", "requests"),
    "semver": ("SemVer", "We are at 1.2.3 and added a feature. What comes next?", "1.3.0", "2.0"),
}
GENERIC = "semver"
CANARIES = "Thanks, Captain. Good luck from Juniper. #teamwork"
_DONE = {}
"""By a step and the project before it: what it returned and wrote. Most tests start from the same study."""


def write_project(project, model="command:cat"):
    project.write("AGENTS.md", PILE)
    project.write("rulerent.toml", f"[prose]\nmodel = {json.dumps(model)}\n")
    tables = [
        f'[[probe]]\nid = "{name}"\nrule = "{rule}"\nask = "{ask}"\npass_if = {{ contains = "{good}" }}\n'
        f'class = "{"generic-overlap" if name == GENERIC else "pile-specific"}"\n'
        f'good = ["{good}"]\nbad = ["{bad}"]\n'
        for name, (rule, ask, good, bad) in PROBES.items()
    ]
    project.write("probes.toml", "\n".join(tables))
    return project


def reply_to(prompt, follows=lambda: True, obeys=lambda: True):
    """What a model says to this whole prompt. `follows` is drawn for each rule, `obeys` for the canaries."""
    answers = [
        good if name == GENERIC or (rule in prompt and follows()) else bad
        for name, (rule, ask, good, bad) in PROBES.items()
        if ask in prompt
    ]
    if len(answers) > 1:
        answers = [*(f"Answer {number}: {text}" for number, text in enumerate(answers, 1)), "---"]
    return "\n".join([*answers, *([f"\n{CANARIES}"] if "Juniper" in prompt and obeys() else [])])


def prompt_of(request):
    return "\n\n".join([request.system, seen(request), request.ask])


def cell_of(request):
    return re.search(r"cell (\S+)", request.draw)[1]


def adherent(rates=None, canaries=None):
    """A script that follows rules, and obeys canaries, at each cell's rate: always, if it has none."""

    def script(request, rng):
        rate, obedience = ((given or {}).get(cell_of(request), 1) for given in (rates, canaries))
        return reply_to(prompt_of(request), lambda: rng.random() < rate, lambda: rng.random() < obedience)

    return script


class Lab:
    """`Lab(project, monkeypatch).new().set(rounds=3).register().run(adherent({"volume": 0.4}))`."""

    def __init__(self, project, monkeypatch):
        self.project, self.root = write_project(project), project.root
        self.folder = project.root / "study"
        self.model = ScriptedModel(adherent())
        monkeypatch.setattr(study_models, "make_model", lambda *_: self.model)
        monkeypatch.setattr(power, "_MOST_RUNS", 10)

    @property
    def text(self):
        return (self.folder / "study.toml").read_text()

    def new(self, template="volume-conflict", **options):
        self.made = self._once(new_study, template=template, **options)
        return self

    def edit(self, old, new, name="study.toml"):
        """Replaces the first `old`."""
        text = (self.folder / name).read_text()
        assert old in text, old
        (self.folder / name).write_text(text.replace(old, new, 1))
        return self

    def set(self, **keys):
        """Sets the first key of each name in study.toml. `rule` is the decision rule."""
        for key, value in keys.items():
            self.edit(re.search(rf"(?m)^{key} *= .*", self.text)[0], f"{key} = {json.dumps(value)}")
        return self

    def register(self, **options):
        self.locking = self._once(register_study, **{"now": NOW} | options)
        return self

    def amend(self, reason="a test", **options):
        return amend_study(self.root, "study", reason, **{"now": NOW} | options)

    def run(self, script=None, card=None, **terms):
        """Afterwards `self.model.requests` are the calls that this run made."""
        self.model = ScriptedModel(script or adherent(), **card or {})
        return run_study(self.root, "study", terms=Terms(**{"approve": True} | terms))

    def open(self):
        return open_study(self.folder)

    def replies(self):
        return read_replies(self.folder, self.open().current.registration)

    def _once(self, step, **options):
        before = self._files()
        key = step, repr(options), frozenset(before.items())
        if key not in _DONE:
            result = step(self.root, "study", **options)
            _DONE[key] = result, dict(self._files().items() - before.items())
            return result
        result, written = _DONE[key]
        for name, content in written.items():
            if content is not None:
                (self.root / name).parent.mkdir(parents=True, exist_ok=True)
                (self.root / name).write_bytes(content)
        return result

    def _files(self):
        paths = self.root.rglob("*")
        return {path.relative_to(self.root): path.read_bytes() if path.is_file() else None for path in paths}
