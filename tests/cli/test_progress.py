from types import SimpleNamespace

from rulerent.cli import output


def test_piped_progress_has_a_line_for_each_policy_and_then_one_now_and_again(capsys, monkeypatch):
    now = 0
    monkeypatch.setattr(output, "time", SimpleNamespace(monotonic=lambda: now))
    stages = [("guard", "baseline", 0), ("guard", "auditing", 0), *[("model", "pairs", 1)] * 4]
    with output.progress() as progress:
        for policy, stage, seconds_a_step in stages:
            progress.begin(policy, stage, 10)
            for _ in range(10):
                now += seconds_a_step
                progress.advance()
    assert capsys.readouterr().err.splitlines() == [
        "guard: baseline (10)",
        "model: pairs (10)",
        "model: pairs (16 of 20)",
        "model: pairs (32 of 40)",
    ]
