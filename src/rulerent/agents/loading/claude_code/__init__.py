"""What Claude Code loads."""

from rulerent.agents.launch import Launch
from rulerent.agents.loading.claude_code.catalogue import catalogue
from rulerent.agents.loading.claude_code.instructions import instructions
from rulerent.agents.loading.claude_code.memory import memory
from rulerent.agents.loading.claude_code.options import read_options
from rulerent.core.pile import PileFile

VERSION: str | None = "2.1.358"
SIGNS: tuple[str, ...] = ("CLAUDE.md", "CLAUDE.local.md", ".claude", "AGENTS.md")


def load(launch: Launch, notes: list[str]) -> list[PileFile]:
    options = read_options(launch)
    if options.has_talking_hooks:
        notes.append("What SessionStart and UserPromptSubmit hooks print loads too, and is not counted.")
    if options.has_plugins:
        notes.append("What plugins add is not counted.")
    return [*instructions(launch, options), *memory(launch, options, notes), *catalogue(launch, notes)]
