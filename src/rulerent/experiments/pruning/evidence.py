"""The evidence for a cut, made fit for a pull request."""

from dataclasses import replace
from pathlib import Path

from rulerent.agents.launch import Launch
from rulerent.core.pruning import Pruning
from rulerent.experiments.overview.veil import Veil
from rulerent.project.root import find_root


def veiled(pruning: Pruning, folder: Path) -> Pruning:
    """The diff stays as it is: it must apply."""
    veil = Veil(Launch.at(folder, find_root(folder), user=False))
    removed = (
        replace(one, text=veil.text(one.text), evidence=veil.text(one.evidence)) for one in pruning.removed
    )
    return replace(pruning, removed=tuple(removed), model=pruning.model and veil.message(pruning.model))
