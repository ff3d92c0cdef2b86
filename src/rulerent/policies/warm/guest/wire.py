"""The messages between rulerent and a warm Python: plain values, each after its length."""

from __future__ import annotations

import marshal
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

HEAD = 4
_FORMAT = 4
"""The newest that every Python from 3.8 on reads."""


def packed(message: Any) -> bytes:
    body = marshal.dumps(message, _FORMAT)
    return len(body).to_bytes(HEAD, "big") + body


def unpacked(data: bytes | bytearray) -> Any:
    """None until the message is whole."""
    is_whole = len(data) > HEAD and len(data) == HEAD + int.from_bytes(data[:HEAD], "big")
    return marshal.loads(data[HEAD:]) if is_whole else None


def send(descriptor: int, message: Any) -> None:
    pending = memoryview(packed(message))
    while pending:
        pending = pending[os.write(descriptor, pending) :]


def receive(descriptor: int) -> Any:
    """None once the other side has gone."""
    data, message = bytearray(), None
    while message is None and (chunk := os.read(descriptor, 1 << 16)):
        data += chunk
        message = unpacked(data)
    return message
