"""A hook as a settings file registers it, and the events that it can be registered for."""

from collections.abc import Mapping
from dataclasses import dataclass

from rulerent.agents.protocol import Agent
from rulerent.core.finding import Place
from rulerent.syntax.words import word_set

TOOL_EVENTS = word_set("PreToolUse PostToolUse PostToolUseFailure PermissionRequest PermissionDenied")
_SHARED = word_set(
    "PreToolUse PostToolUse PermissionRequest UserPromptSubmit SessionStart SessionEnd Stop Interrupt "
    "SubagentStart SubagentStop PreCompact PostCompact"
)
KNOWN_EVENTS: Mapping[Agent, frozenset[str]] = {
    "claude-code": _SHARED
    | TOOL_EVENTS
    | word_set(
        "PostToolBatch Notification UserPromptExpansion StopFailure PreModelSwitch PostModelSwitch Setup "
        "TeammateIdle TaskCreated TaskCompleted Elicitation ElicitationResult ConfigChange WorktreeCreate "
        "WorktreeRemove InstructionsLoaded CwdChanged FileChanged DirectoryAdded MessageDisplay "
        "PreSkillShellCommand"
    ),
    "codex": _SHARED | word_set("PreModelRequest PostModelRequest"),
}


@dataclass(frozen=True)
class RegisteredHook:
    agent: Agent
    scope: str
    event: str
    kind: str
    """Its `type`: command, prompt, http and so on."""
    place: Place
    """The text is its command as one shell line; for another kind, its prompt, URL or tool."""
    matcher_place: Place | None
    condition_place: Place | None
    """The `if` field."""
    is_async: bool
    is_posix: bool
    """False for a command that is meant for PowerShell."""
    position: tuple[int, int]
    """The number of its group within the event, and its own within the group."""

    @property
    def command(self) -> str:
        return self.place.text

    @property
    def file(self) -> str:
        return self.place.file

    @property
    def matcher(self) -> str | None:
        return self.matcher_place.text if self.matcher_place else None

    @property
    def condition(self) -> str | None:
        """None for Codex, which ignores `if`."""
        return self.condition_place.text if self.condition_place and self.agent != "codex" else None

    @property
    def is_guard(self) -> bool:
        """Whether it stands where it could stop something from happening."""
        return self.event in ("PreToolUse", "PermissionRequest", "UserPromptSubmit") and not self.is_async
