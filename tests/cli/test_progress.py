from rulerent.cli import output


def test_piped_progress_has_a_line_for_a_stage_and_not_for_each_round(capsys):
    with output.progress() as progress:
        for stage in ["pairs"] * 60 + ["follow-ups"] * 20:
            progress.begin("model", stage, 10)
            for _ in range(10):
                progress.advance()
    lines = capsys.readouterr().err.splitlines()
    assert lines == ["model: pairs (10)", "model: pairs (500 of 500)", "model: follow-ups (10)"]
