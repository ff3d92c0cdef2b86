"""A request as the text of a chat, laid out as the agents do: the pile opens the first user message."""

from dataclasses import dataclass
from typing import Literal

from rulerent.core.request import Request, Variant

LAYOUT = 1
"""Part of each fingerprint. Raise it when the text below changes."""
_OPENING = "These are the instructions for this project. Follow them."


@dataclass(frozen=True)
class Messages:
    """The pile comes before all that varies from probe to probe, so that a prompt cache can hit."""

    system: tuple[str, ...]
    user: tuple[str, ...]
    """The parts of the one user message. The last is the ask."""

    @property
    def system_text(self) -> str:
        return "\n\n".join(self.system)

    @property
    def user_text(self) -> str:
        return "\n\n".join(self.user)

    @property
    def most_tokens(self) -> int:
        """No tokenizer makes more than a token of a byte. The rest allows for a chat template."""
        return len((self.system_text + self.user_text).encode(errors="replace")) + 200


def messages_of(request: Request, channel: Literal["user", "system"]) -> Messages:
    pile = pile_text(request.pile)
    system = (pile if channel == "system" else "", request.system)
    user = (pile if channel == "user" else "", request.ask)
    return Messages(tuple(filter(None, system)), tuple(filter(None, user)))


def pile_text(pile: Variant) -> str:
    files = [f"Contents of {file.path}:\n\n{file.text.strip()}" for file in pile if file.text.strip()]
    return "\n\n".join([f"<instructions>\n{_OPENING}", *files]) + "\n</instructions>" if files else ""
