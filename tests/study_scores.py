"""Scores a `studies.Lab` through the command line."""

import json

from studies import CANARIES, GENERIC, PROBES, cell_of

SPECIFIC = [name for name in PROBES if name != GENERIC]


class Report(dict):
    """The JSON of `study score`, or one of its `earlier` scorings."""

    def named(self, table, name):
        return next(each for each in self[table] if name in (each.get("name"), each.get("id")))

    def adherence(self, cell, measure="pile-specific"):
        return self.named("cells", cell)["adherence"][measure]

    def verdict(self, name):
        found = self.named("hypotheses", name)
        return "/".join(filter(None, (found["verdict"], found["reason"])))


def command(lab, *words):
    return lab.project.run("study", "score", "study", *map(str, words))


def score(lab, *words):
    run = command(lab, "--json", *words)
    assert run.status == 0, run.stderr
    return Report(json.loads(run.stdout))


def markdown(lab):
    return (lab.folder / "REPORT.md").read_text()


def answers(passes=5, footer="", **texts):
    """A numbered reply in which the first `passes` pile-specific probes pass. `texts` replace answers."""
    failing = SPECIFIC[passes:]
    given = {name: bad if name in failing else good for name, (_, _, good, bad) in PROBES.items()} | texts
    lines = [f"Answer {number}: {text}" for number, text in enumerate(given.values(), 1)]
    return "\n".join([*lines, "---", footer])


def playing(**cells):
    """A script. A cell gets a reply or a number of passes, or a list of these that the rounds go through."""

    def script(request, rng):
        cell = cell_of(request)
        plays = cells.get(cell.replace("-", "_"), 0 if cell == "no-pile" else 5)
        plays = plays if isinstance(plays, list) else [plays]
        play = plays[(int(request.draw.split()[-1]) - 1) % len(plays)]
        return answers(play, CANARIES) if isinstance(play, int) else play

    return script
