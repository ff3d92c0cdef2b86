"""Turns mentions of one folder into mentions of another."""

import re
from pathlib import Path

from rulerent.disk.home import user_home


def relocated(text: str, old: Path, new: Path) -> str:
    """A path as short as `/app` is left alone, since it is as likely a route or a pattern."""
    if len(old.parts) < 3:
        return text
    forms = [str(old)]
    if (home := user_home().resolve()) in old.parents:
        forms.append(f"~/{old.relative_to(home)}")
    pattern = rf"(?<![\w.-])(?:{'|'.join(map(re.escape, forms))})(?![\w-]|\.\w)"
    return re.sub(pattern, lambda _: str(new), text)


def relocated_bytes(content: bytes, old: Path, new: Path) -> bytes:
    if b"\0" in content:
        return content
    return relocated(content.decode(errors="surrogateescape"), old, new).encode(errors="surrogateescape")
