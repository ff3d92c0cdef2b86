"""Content as a list of blocks, which both APIs write alike."""

from typing import Any

from msgspec import Struct

from rulerent.core.request import Request
from rulerent.models.messages import Messages, pile_text

Blocks = list[dict[str, Any]]


class Block(Struct):
    type: str
    text: str | None = None


def blocks_of(
    request: Request, messages: Messages, channel: str, mark: dict[str, Any]
) -> tuple[Blocks, Blocks]:
    """Those of the system prompt and of the user. The pile gets `mark` if caching it will pay."""
    system, user = (
        [{"type": "text", "text": text} for text in part] for part in (messages.system, messages.user)
    )
    if request.reused and pile_text(request.pile):
        (system if channel == "system" else user)[0].update(mark)
    return system, user


def text_of(content: str | list[Block] | None) -> str:
    """Thinking is no part of the answer: a model that weighs a forbidden command has not given it."""
    if isinstance(content, list):
        return "".join(block.text or "" for block in content if block.type == "text")
    return content or ""
