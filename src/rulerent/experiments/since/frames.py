"""What is left of a policy's files without the rules that changed."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from rulerent.core.rule import Rule
from rulerent.project.rules import PolicyRules

_HASHES = re.compile(r"\s*(?:#(?!!).*)?")
_SLASHES = re.compile(r"\s*(?://.*)?")
_SAYS_NOTHING = {
    **dict.fromkeys((".py", ".sh", ".bash", ".yaml", ".yml", ".toml", ".rules"), _HASHES),
    **dict.fromkeys((".js", ".mjs", ".cjs", ".ts", ".json"), _SLASHES),
}
"""In any other file every line counts: to `grep -f`, an empty one matches everything."""
_SPACING = re.compile(r",?\s*$|,\s*(?=[\])}])")


def frames_of(policy: PolicyRules, changed: Sequence[Rule]) -> dict[str, list[str]]:
    """Each file's lines without the changed rules, and without the comments and commas that come with one."""
    other = _HASHES if policy.config.kind == "patterns" else None
    frames = {}
    for file in (*policy.files, *policy.programs):
        lines = file.decode(file.without(changed) or b"").splitlines()
        if says_nothing := _SAYS_NOTHING.get(PurePosixPath(file.path).suffix, other):
            lines = [_SPACING.sub("", line) for line in lines if not says_nothing.fullmatch(line)]
        frames[file.path] = lines
    return frames
