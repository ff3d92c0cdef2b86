"""The model of Codex's rules against live sessions, on cases that are new each time.

RULERENT_SEED repeats a run, and RULERENT_SESSIONS makes it longer.
"""

import os
from collections import Counter
from random import Random

from real.permissions.codex_cases import SETTINGS, Cases
from real.permissions.codex_session import Session

from rulerent.agents.codex.rules import Rules, read_rules

CALLS = 25


def furnish(session: Session, cases: Cases) -> dict[str, str]:
    pick = cases.random.choice
    trust = pick(["", *[session.trust("trusted")] * 3, session.trust("untrusted")])
    files = {"~/.codex/config.toml": trust + pick(SETTINGS), "sub/a.txt": ""}
    places = ["~/.codex/rules/default.rules", "~/.codex/rules/b.rules", ".codex/rules/p.rules"]
    files |= {name: cases.rules() for name in cases.random.sample(places, pick([1, 2]))}
    if cases.chance(0.2):
        files[".codex/config.toml"] = pick(SETTINGS)
    if cases.chance(0.5):
        files["~/.codex/.sandbox_migration"] = "v1\n"
    session.write(files)
    return files


def predicted(rules: Rules, call: dict) -> str:
    ruling = rules.decide("Bash", call)
    if ruling.startup_error:
        return "startup_error"
    return "sandboxed" if ruling.sandboxed else ruling.decision


def test_no_answer_is_wrong_and_few_are_unknown(tmp_path, capsys):
    seed = int(os.environ.get("RULERENT_SEED") or Random().randrange(10**9))
    seen, wrong, unknown = Counter(), [], 0
    for number in range(int(os.environ.get("RULERENT_SESSIONS", "12"))):
        session = Session(tmp_path / str(number))
        cases = Cases(Random(f"{seed}/{number}"), str(session.bin))
        files = furnish(session, cases)
        calls = [cases.call() for _ in range(CALLS)]
        rules = Rules(session.launch(), read_rules(session.launch()))
        observed = session.decisions(calls)
        # A session that does not start is one case, however many calls were lined up.
        pairs = list(zip(calls, observed, strict=True))[: 1 if "startup_error" in observed else None]
        for call, real in pairs:
            ours = predicted(rules, call)
            seen[real] += 1
            unknown += ours == "unknown"
            if ours not in (real, "unknown") and (real, ours) not in (("ran", "allow"), ("ran", "sandboxed")):
                wrong.append(f"session {number}: {call} is {real}, not {ours}, under {files}")
    with capsys.disabled():
        print(f"\nseed {seed}: {seen.total()} cases, {len(wrong)} wrong, {unknown} unknown; {dict(seen)}")
    assert not wrong, "\n".join(wrong)
    assert unknown <= 0.03 * seen.total()
