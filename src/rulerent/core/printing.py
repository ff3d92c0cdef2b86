"""Text that is safe to show."""


def printable(text: str) -> str:
    """Spells out invisible characters. They may be the point of a case, and may steer a terminal."""
    return "".join(
        char if char.isprintable() else {"\n": "\\n", "\t": "\\t"}.get(char, f"\\u{{{ord(char):X}}}")
        for char in text
    )
