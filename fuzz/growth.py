"""One target on seeds of which a piece is repeated, or nested, many times.

Short inputs never show a recursion that is too deep, or time that grows with the square of the length.
"""

import random
import re
import sys
import time
from pathlib import Path

from properties.targets import TARGETS

from fuzz.findings import Findings
from fuzz.once_slow import ONCE_SLOW

_SHORT, _LONG = 4000, 40_000
_QUICK = 0.008
"""In seconds. What is quicker on the short input stays below a second on the long one, even if quadratic."""
_BRACKETS = ((b"(", b")"), (b"[", b"]"), (b"{", b"}"), (b'{"a":', b"}"), (b"$(", b")"), (b"{a=", b"}"))


def main(name, folder, seconds):
    target, chance = TARGETS[name], random.Random()
    # Parsers are imported on first use, which must not count as their time.
    for seed in target.seeds:
        target.run(seed)
    findings = Findings(target, folder)
    usual = {seed: findings.attempt(seed) for seed in target.seeds}
    for before, piece, after in ONCE_SLOW.get(name, ()):
        findings.attempt(before + piece * (_LONG // len(piece)) + after)
    runs, end = 0, time.monotonic() + seconds
    while time.monotonic() < end:
        seed = chance.choice(target.seeds)
        grown = _grower(seed, chance)
        # If the process dies, this is the input that killed it.
        (folder / "last").write_bytes(grown(_SHORT))
        runs += 1
        short = findings.attempt(grown(_SHORT))
        extra = short - usual[seed]
        if extra > _QUICK and short < 1 and findings.attempt(grown(2 * _SHORT)) - usual[seed] > 3 * extra:
            findings.attempt(grown(_LONG), max(1, 3 * short * _LONG / _SHORT))
    print(f"number_of_executed_units: {runs}")


def _grower(seed, chance):
    tokens = re.findall(rb"\w+|.", seed, re.DOTALL) if chance.randrange(4) else seed.splitlines(keepends=True)
    start = chance.randrange(len(tokens))
    end = start + chance.choice((1, 1, 1, 2, 3, 6))
    before, piece, after = (b"".join(part) for part in (tokens[:start], tokens[start:end], tokens[end:]))
    if chance.randrange(6) == 0:
        left, right = chance.choice(_BRACKETS)
        return lambda size: before + left * (size // 4) + piece + right * (size // 4) + after
    after = after if chance.randrange(4) else b""
    return lambda size: before + piece * (size // len(piece)) + after


main(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]))
