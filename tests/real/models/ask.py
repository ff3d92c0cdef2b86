"""Asks the project's model once for each request on stdin, and prints the answers."""

import json
import sys
from dataclasses import asdict

from rulerent.core.request import PileText, Request, Task
from rulerent.models.kinds import make_model
from rulerent.project.prose_project import ProseProject


def main() -> None:
    project = ProseProject(".")
    model = make_model(project.config, project.root, project.cwd)
    answers = []
    model.start()
    try:
        for given in json.load(sys.stdin):
            words = given.pop("without", [])
            gone = frozenset(
                rule.id for rule in project.pile.rules for word in words or () if word in rule.text
            )
            pile = () if words is None else project.pile.variant(gone)
            if files := given.pop("files", None):
                pile = tuple(PileText(path, text, text) for path, text in files.items())
            task = Task(given.pop("check")) if "check" in given else None
            model.answer(
                [Request(pile, task=task, **given)], lambda _, answer: answers.append(asdict(answer))
            )
    finally:
        model.close()
    json.dump(answers, sys.stdout)


if __name__ == "__main__":
    main()
