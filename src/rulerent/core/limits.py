"""Every stated limit on what a user gives. Each lies well above real use, and past one the input is refused.

The manual's table is made from `LIMITS`.
"""

import re
from dataclasses import dataclass
from typing import Any

from rulerent.core.errors import InputError

_BYTES = "bytes"
_MIB = 1 << 20


@dataclass(frozen=True)
class Limit:
    subject: str
    """What is limited, to follow "the limit for"."""
    most: int
    unit: str
    remedy: str

    @property
    def shown(self) -> str:
        return f"{self.most // _MIB:,} MiB" if self.unit == _BYTES else f"{self.most:,} {self.unit}"

    def excess(self, value: int | None = None) -> str:
        """The cause as a clause. None is for a value that was not counted to its end."""
        if value is None:
            return f"more than {self.shown}, the limit for {self.subject}"
        return f"{value:,} {self.unit}, where the limit for {self.subject} is {self.shown}"

    def error(self, value: int | None = None, file: str | None = None, line: int | None = None) -> InputError:
        message = f"it has {self.excess(value)}, so it is not read. {self.remedy}"
        return InputError(message, slug="over-limit", file=file, line=line)

    def check(self, value: int, file: str | None = None, line: int | None = None) -> None:
        if value > self.most:
            raise self.error(value, file, line)


CONFIG_SIZE = Limit("rulerent.toml", 16 * _MIB, _BYTES, "Keep rules and cases in files of their own.")
SETTINGS_SIZE = Limit("an agent's settings or rules file", 8 * _MIB, _BYTES, "Take out what is no setting.")
INSTRUCTIONS_SIZE = Limit("an instruction file", 16 * _MIB, _BYTES, "Split it.")
RULE_FILE_SIZE = Limit("a file of a policy", 16 * _MIB, _BYTES, "Split it, or take it out of `files`.")
CORPUS_SIZE = Limit("a corpus file", 1024 * _MIB, _BYTES, "Split it, and name the parts with a glob.")
YAML_CORPUS_SIZE = Limit("a YAML corpus (with aliases written out)", 32 * _MIB, _BYTES, "Use JSON Lines.")
PROBES_SIZE = Limit("a probe file", 16 * _MIB, _BYTES, "Split it, and name the parts with a glob.")
LOCK_SIZE = Limit("rulerent.lock", 64 * _MIB, _BYTES, "Delete it, and run `rulerent gate --record`.")
STUDY_FILE_SIZE = Limit(
    "a study's lock or replies, or a file to import",
    256 * _MIB,
    _BYTES,
    "Split the study, or import in parts.",
)
LOG_LINE_SIZE = Limit("one line of a log (a longer one is skipped)", 8 * _MIB, _BYTES, "Shorten the line.")

DATA_NESTING = Limit("nesting in a case or a TOML file", 100, "levels", "Flatten it.")
FOLDER_DEPTH = Limit(
    "folders in one another (`scan` passes over deeper ones)", 100, "levels", "Have git ignore them."
)
PREDICATE_NESTING = Limit("nesting in a predicate", 40, "levels", "Flatten it.")
SYNTAX_NESTING = Limit(
    "nesting in a file of a policy (each test of a chain is a level)",
    250,
    "levels",
    "Flatten it, or keep the tests in a list.",
)
INDENTATION = Limit("a Python or YAML file of a policy", 120, "depths of indentation", "Flatten it.")
YAML_LINES = Limit("a YAML file of a policy", 32_767, "lines", "Split it, or save it as JSON.")

RULE_FILE_LINES = Limit("a file of a policy", 250_000, "lines", "Split it, or take it out of `files`.")
REPEATS = Limit("the counts in a matcher or a probe's regex, multiplied", 100_000, "repeats", "Lower them.")
RULES = Limit("a policy", 100_000, "rules", "Split the policy, or take files out of `files`.")
CORPUS_LINES = Limit("a corpus file", 10_000_000, "lines", "Measure on a sample.")
CASES = Limit("a policy's corpora", 10_000_000, "cases", "Measure on a sample.")
PROBES = Limit("a project's probes", 10_000, "probes", "Name fewer files in `probes`.")

LIMITS = tuple(value for value in tuple(globals().values()) if isinstance(value, Limit))


def is_deeper(value: object, levels: int) -> bool:
    """Whether lists and mappings lie more than `levels` deep, so that a walk by recursion could fail."""
    level: list[Any] = [[value]]
    for _ in range(levels + 1):
        items = (item for each in level for item in (each.values() if isinstance(each, dict) else each))
        if not (level := [item for item in items if isinstance(item, dict | list)]):
            return False
    return True


def repeats_in(pattern: str) -> int:
    """The `regex` package writes out each required repeat, with no time limit, and nested ones multiply."""
    size = max((int(least) for least in re.findall(r"(?<!\))\{(\d{1,20})[,}]", pattern)), default=1) or 1
    for least in re.findall(r"\)\{(\d{1,20})[,}]", pattern):
        size *= int(least) or 1
    return size
