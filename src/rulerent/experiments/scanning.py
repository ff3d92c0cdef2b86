"""The first look at a project: what loads, what it costs, and what is provably wrong. Nothing is run."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from rulerent.agents.controls import CONTROLS
from rulerent.agents.launch import Launch
from rulerent.agents.loading import LOADERS, check_agent, has_config, load_pile, places_looked
from rulerent.agents.prose_findings import prose_findings
from rulerent.core.errors import InputError
from rulerent.core.finding import Finding, Severity
from rulerent.core.pile import Pile
from rulerent.core.scan import AgentScan, Controls, NextStep, Scan
from rulerent.experiments.weighing import weigh_pile
from rulerent.project.root import CONFIG_NAME, find_root


def scan(project: str | PathLike[str] = ".", *, agent: str | None = None, user: bool = True) -> Scan:
    """Looks at each agent that has config in the project, or at the one named, as if started in `project`."""
    check_agent(agent)
    launch = Launch.at(Path(project), find_root(Path(project)), user=user)
    candidates = [agent] if agent else list(LOADERS)
    in_use = [name for name in candidates if has_config(launch, name)]
    # With no config in the project, the user's own is still worth a look.
    found = _look(launch, in_use) or _look(launch, [name for name in candidates if name not in in_use])
    if not found:
        raise _nothing_found(launch, candidates)

    findings = prose_findings(launch, [pile for pile, _ in found])
    findings += (finding for _, controls in found if controls for finding in controls.findings)
    agents = tuple(AgentScan(pile.agent, weigh_pile(pile), controls) for pile, controls in found)
    return Scan(agents, tuple(sorted(dict.fromkeys(findings), key=_rank)), _next_step(launch, agents))


def _look(launch: Launch, agents: Sequence[str]) -> list[tuple[Pile, Controls | None]]:
    seen = [
        (load_pile(launch, name), CONTROLS[name](launch) if name in CONTROLS else None) for name in agents
    ]
    return [
        (pile, controls)
        for pile, controls in seen
        if pile.files or has_config(launch, pile.agent) or _holds_anything(controls)
    ]


def _holds_anything(controls: Controls | None) -> bool:
    return bool(controls and (controls.entries or controls.hooks or controls.findings))


def _rank(finding: Finding) -> tuple[int, str, int, str]:
    return list(Severity).index(finding.severity), finding.file, finding.line, finding.code


def _nothing_found(launch: Launch, agents: Sequence[str]) -> InputError:
    places = dict.fromkeys(place for name in agents for place in places_looked(launch, name))
    beyond = f", in the folders above, and in the agents' own folders in {launch.home}" if launch.user else ""
    return InputError(
        f"No agent config was found from {launch.cwd}, so there is nothing to scan. "
        f"Looked for {', '.join(places)}{beyond}. Choose another folder with -C, or try `rulerent demo`.",
        slug="no-agent-config",
    )


def _next_step(launch: Launch, agents: Sequence[AgentScan]) -> NextStep:
    enforced = [(one.agent, one.controls) for one in agents if one.controls]
    if (launch.root / CONFIG_NAME).exists():
        return NextStep(("ablate",), "takes each rule out, and shows which ones matter")
    if any(controls.own_guards for _, controls in enforced):
        return NextStep(("init",), "writes a rulerent.toml, so that the rules in your hooks can be measured")
    heaviest = max(agents, key=lambda one: one.weight.total.chars)
    # Beside prose of more than the usual weight, a few permission entries are not where to start.
    for agent, controls in enforced if heaviest.weight.total.usual_files <= 2 else ():
        if controls.entries and controls.logs:
            purpose = "shows which permission entries decide your real calls"
            return NextStep(("cases", "replay", str(controls.logs)), purpose)
        if controls.entries:
            purpose = "shows which entry decides a command, without running it"
            return NextStep(("explain", "git push -f", *_agent_flag(agent)), purpose)
    if not heaviest.weight.files:
        return NextStep(("demo",), "shows what is measured once there are rules")
    return NextStep(("weigh", *_agent_flag(heaviest.agent)), "shows which sections and rules cost the most")


def _agent_flag(agent: str) -> tuple[str, ...]:
    return () if agent == "claude-code" else ("--agent", agent)
