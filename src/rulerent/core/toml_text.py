"""Text inside TOML. What cannot be seen is spelled out, since it could hide a change from a reviewer."""

import json


def basic_string(text: str) -> str:
    quoted = json.dumps(text, ensure_ascii=False)
    return "".join(char if char.isprintable() else f"\\U{ord(char):08X}" for char in quoted)


def plainest_string(text: str) -> str:
    """A regex keeps its backslashes single."""
    if ("\\" in text or '"' in text) and "'" not in text and text.isprintable():
        return f"'{text}'"
    return basic_string(text)


def comment_text(line: str) -> str:
    """It cannot end the comment that it stands in, or steer a terminal."""
    return "".join(char if char.isprintable() else " " for char in line)
