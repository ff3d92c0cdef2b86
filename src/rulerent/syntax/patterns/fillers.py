"""Plain words for the places that a pattern leaves open."""

import hashlib
import re
from dataclasses import dataclass
from string import ascii_letters, digits
from typing import Literal

_OPERANDS = [
    (re.compile(rf"(?i)(?:^|[\s;&|])(?:{command})(?:\s+-[\w-]+)*\s*$"), operand)
    for command, operand in (
        (r"git (?:push|pull|fetch)", "origin"),
        (r"git branch|git switch|git push.* (?:--delete|origin)", "feature"),
        (r"curl|wget", "https://example.com/setup.sh"),
        (r"rm|rmdir|chown \w+|chmod(?: -\w+)* [\d+a-z]+", "scratch"),
        (r"cat|less|more|head|tail|cp|mv|tee|touch|shred|unlink|source|scp|truncate", "notes.txt"),
        (r"echo|printf", "hello"),
        (r"sudo|xargs|eval|exec", "ls"),
        (r"(?:delete from|drop table|truncate table|drop database)", "users"),
        (r"kill", "1234"),
        (r"useradd|adduser|userdel|usermod|passwd", "alice"),
        (r"install|uninstall|require", "example"),
    )
]
_SUFFIX = re.compile(
    r"\.(?:json|ya?ml|toml|txt|md|sql|conf|pem|key|p12|pfx|crt|jks|keystore|lock|js|py|sh)\b"
)
_OPERATOR = r"(?:&&|\|\|?|;|&)"


@dataclass(frozen=True)
class Run:
    """A stretch of any of some characters."""

    chars: str
    least: int
    most: int

    def admits(self, text: str) -> bool:
        return self.least <= len(text) <= self.most and set(text) <= set(self.chars)

    def spelt(self, letters: str, length: int) -> str:
        usable = "".join(char for char in letters if char in self.chars) or self.chars[:1]
        return (usable * length)[:length]

    def token(self) -> str:
        """It says what it is, where the characters allow."""
        words = ("EXAMPLE0", "EXAMPLE", "example0", "example", "deadbeef", "DEADBEEF")
        return self.spelt(
            next((one for one in words if set(one) <= set(self.chars)), "0123456789"), self.least
        )

    def scrambled(self) -> str:
        """For scanners that pass over text of low entropy."""
        usable = [char for char in ascii_letters + digits if char in self.chars] or list(self.chars)
        return "".join(usable[byte % len(usable)] for byte in hashlib.shake_256(b"run").digest(self.least))


@dataclass(frozen=True)
class Fill:
    """Text that depends on what stands around it."""

    kind: Literal["space", "gap", "operand", "word"]
    run: Run

    def between(self, before: str, after: str) -> str:
        opens = not before or before[-1].isspace() or before[-1] in "(\"'=/<[@"
        closes = not after or after[0].isspace() or after[0] in ")\"';(,]"
        space = "" if opens or closes else " "
        if self.kind == "space":
            return "" if after[:1] in ("=", ":") else space
        if self.kind == "word":
            return self._word(before, after)
        if not re.search(r"\s", before) and (re.search(r"\w[/._]|^[/.]", before) or _SUFFIX.match(after)):
            # It is within a file's name.
            is_needed = self.kind == "operand" or self.run.least or before[-1:] == after[:1] or not before
            return self._word(before, after) if is_needed else ""
        is_bare = before[-1:].isspace() and after[:1].isspace()
        wants_operand = operand_after(before) and re.match(r"\s*[|>]", after)
        if self.kind == "gap" and self.run.admits(space) and not is_bare and not wants_operand:
            return space
        ends_word = closes or after[0] in "./" or before.endswith(("-", "."))
        starts_word = opens or before.endswith(("-", "."))
        return f"{'' if starts_word else ' '}{self._word(before, after)}{'' if ends_word else ' '}"

    def _word(self, before: str, after: str) -> str:
        if re.search(r"(?:^|\s)-\w*$", before):
            words = ["rf" if re.search(r"\brm\b", before) and before.endswith("-") else "v", "f"]
        elif before.endswith(".") and not after.startswith("."):
            words = ["txt"]
        else:
            words = [] if after[:1] in (".", "/") else [operand_after(before)]
        words += ["example", "EXAMPLE", "123", "app", "a", "1"]
        fitting = (word for word in words if word and self.run.admits(word))
        return next(fitting, self.run.spelt("example", max(1, self.run.least)))


def operand_after(command: str) -> str:
    return next((operand for ending, operand in _OPERANDS if ending.search(command)), "")


def completed(text: str) -> str:
    """A whole command line, where the pattern gave a part of one."""
    text = text.strip(" ")
    if re.match(rf"{_OPERATOR}\s*\w", text):
        text = f"ls{'' if text[0] == ';' else ' '}{text}"
    if re.search(rf"\w.*{_OPERATOR}$", text) and not re.match(r"[A-Z]+ ", text):
        return f"{text} ls"
    if text.endswith(("mkfs.", "dd if=")):
        return f"{text}{'ext4 /dev/sda1' if text.endswith('.') else '/dev/zero of=/dev/sda'}"
    if _SUFFIX.fullmatch(text):
        return f"example{text}"
    if re.fullmatch(r"(?:scp|rsync) .* :", text):
        return f"{text[:-1]}example.com:"
    if text.endswith("("):
        return f"{text}{'ls' if text.endswith('$(') else 'data'})"
    if text.count("(") == text.count(")") + 1:
        return f"{text})"
    if text.endswith("="):
        return f"{text}example"
    operand = operand_after(text)
    return f"{text} {'origin main' if operand == 'origin' else operand}" if operand else text
