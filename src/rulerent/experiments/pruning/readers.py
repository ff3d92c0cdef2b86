"""Who reads each file that is pruned. A cut that suits one agent reaches the others too."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from rulerent.agents.launch import Launch
from rulerent.agents.loading import LOADERS, load_pile
from rulerent.core.pile import Loads
from rulerent.core.pruning import PrunedFile
from rulerent.disk import inside
from rulerent.experiments.pruning.cut import Pruned
from rulerent.project.rules import PolicyRules
from rulerent.tokens.estimate import estimate_tokens


def pruned_files(
    root: Path, cwd: Path, files: Pruned, policies: Sequence[PolicyRules]
) -> Iterator[PrunedFile]:
    launch = Launch.at(cwd, root, user=False)
    piles = [load_pile(launch, agent) for agent in LOADERS] if files else []
    for real, contents in files.items():
        loads = {
            pile.agent: file.loads
            for pile in piles
            for file in pile.files
            if file.real == real and file.loads is not Loads.NEVER
        }
        before, after = (estimate_tokens((content or b"").decode(errors="replace")) for content in contents)
        readers = tuple(loads) or tuple(dict.fromkeys(_enforcers(root, real, policies)))
        yield PrunedFile(launch.shown(real), max(before - after, 0), readers, Loads.ALWAYS in loads.values())


def _enforcers(root: Path, real: Path, policies: Sequence[PolicyRules]) -> Iterator[str]:
    if real.suffix == ".rules":
        yield "codex"
    elif real.name in ("settings.json", "settings.local.json"):
        yield "claude-code"
    for policy in policies:
        if policy.config.kind == "hook" and any(
            inside.real(root / file.path) == real for file in policy.files
        ):
            yield policy.config.agent
