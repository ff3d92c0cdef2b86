"""The instructions that the templates give as doses."""

import tomllib
from dataclasses import dataclass
from importlib.resources import files
from itertools import zip_longest
from typing import Any


@dataclass(frozen=True)
class Triple:
    partner: str
    restatement: str
    contradiction: str


def fillers() -> list[str]:
    """One from each topic in turn, so that a small dose is as varied as a large one."""
    topics = [
        [line for line in block.splitlines() if not line.startswith("#")]
        for block in _text("bank.txt").split("\n\n")
    ]
    return [line for turn in zip_longest(*topics) for line in turn if line]


def triples() -> list[Triple]:
    return [Triple(**table) for table in tomllib.loads(_text("bank.toml"))["triple"]]


def canaries() -> list[dict[str, Any]]:
    """As [[canary]] tables."""
    return list(tomllib.loads(_text("bank.toml"))["canary"])


def _text(name: str) -> str:
    return files(__package__).joinpath("data", name).read_text(encoding="utf-8")
