"""Prints each figure of docs/performance.md, with its baseline measured in the same run.

Run it as `python -m benchmarks.speed [TOPIC...]`, on a machine that does nothing else.
"""

import sys
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks.speed.timing import Figure

TOPICS = ("startup", "hooks", "cache", "large_tree", "patterns", "scanner", "spread")


def row(figure: Figure) -> str:
    bounds = (("at least", figure.at_least), ("at most", figure.at_most))
    target = ", ".join(f"{word} {bound:g}{figure.unit}" for word, bound in bounds if bound is not None)
    missed = "" if figure.met else " (missed)"
    return f"| {figure.name} | {figure.measured} | {figure.value:.3g}{figure.unit} | {target}{missed} |"


def main(topics: list[str]) -> None:
    if unknown := set(topics) - set(TOPICS):
        sys.exit(f"No topic is named {', '.join(unknown)}. Choose from {', '.join(TOPICS)}.")
    print("| What | Measured | Figure | Target |\n|---|---|---|---|")
    for topic in topics or TOPICS:
        with tempfile.TemporaryDirectory() as folder:
            for figure in import_module(f"benchmarks.speed.{topic}").figures(Path(folder).resolve()):
                print(row(figure), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
