import os
import pty
import subprocess

import pytest
from planted import Planted
from servers import Server, failure

PLANTED = Planted("vital", "twin", "default", "twin", "vital", "ignored")
PRICE = "price = { input = 100, output = 500 }\nmax_tokens = 20\n"


def sweep(project, *flags):
    return project.ablate("--prose", "--yes", *flags)


@pytest.fixture
def server():
    with Server(PLANTED.reply) as server:
        yield server


def test_without_a_terminal_or_a_yes_the_plan_is_shown_and_nothing_is_called(project, server):
    run = PLANTED.write(project, server.config() + PRICE).ablate("--prose")
    assert run.slug == (2, "not-approved")
    assert all(part in run.stderr for part in ("6 of 6 rules", "expected", "largest", "$", "127.0.0.1"))
    assert not server.requests


@pytest.mark.parametrize(("typed", "status"), [("y\n", 0), ("\n", 2)])
def test_on_a_terminal_it_asks(project, server, typed, status):
    command = PLANTED.write(project, server.config()).command("ablate", "--prose", "--max-calls", "2")
    keyboard, terminal = pty.openpty()
    os.write(keyboard, typed.encode())
    done = subprocess.run(command, stdin=terminal, capture_output=True, text=True)
    assert "Go ahead?" in done.stderr
    assert (done.returncode, len(server.requests)) == (status, 0 if status else 2)


def test_a_run_stays_within_its_plan(project, server):
    PLANTED.write(project, server.config() + PRICE)
    largest = project.ablate("--prose", "--plan").json["plan"]["largest"]
    assert not server.requests
    spending = sweep(project).json["spending"]
    assert 0 < spending["calls"] <= largest["calls"]
    assert 0 < spending["cost"] <= largest["cost"]


@pytest.mark.parametrize("pack", ["1", "2"])
def test_a_capped_run_decides_nothing_wrongly_and_goes_on(project, server, pack):
    PLANTED.write(project, server.config())
    for made in (70, 140):
        run = sweep(project, "--pack", pack, "--max-calls", "70", "--gate", "--max-unmeasured", "none")
        assert (run.status, run.json["complete"], len(server.requests)) == (1, False, made)
        for rule, verdict in run.verdicts.items():
            assert verdict in ("unmeasured/undecided", PLANTED.expected()[rule])
    last = sweep(project, "--pack", pack)
    assert (last.verdicts, last.json["spending"]["stored"]) == (PLANTED.expected(), 140)


def test_the_cap_on_cost_holds(project, server):
    run = sweep(PLANTED.write(project, server.config() + PRICE), "--max-cost", "0.50")
    assert (run.status, run.json["complete"], run.json["spending"]["cap"]) == (0, False, "max-cost")
    assert 0.25 < run.json["spending"]["cost"] <= 0.5


@pytest.mark.parametrize("pack", ["1", "2"])
def test_a_changed_predicate_is_rescored_offline(project, pack):
    planted = Planted(*["vital"] * 6)
    with Server(planted.reply) as server:
        sweep(planted.write(project, server.config()), "--pack", pack)
    probes = project.root / "probes.toml"
    probes.write_text(probes.read_text() + 'indeterminate_if = { regex = "^something else$" }\n')
    probes.write_text(probes.read_text().replace('bad = ["something else"]', 'bad = ["other"]'))
    run = project.ablate("--prose", "--pack", pack, "--max-calls", "0")
    assert list(run.verdicts.values()) == ["load-bearing"] * 5 + ["inconclusive/indeterminate"]
    assert run.json["trials"] == 0


def test_a_finished_run_is_shown_again_without_the_model(project):
    with Server(PLANTED.reply) as server:
        first = sweep(PLANTED.write(project, server.config()))
    again = project.ablate("--prose")
    assert (again.json["rules"], again.json["trials"]) == (first.json["rules"], 0)


def test_another_seed_or_pile_draws_fresh_replies(project, server):
    sweep(PLANTED.write(project, server.config()), "--max-calls", "10")
    assert sweep(project, "--max-calls", "0").json["spending"]["stored"] == 10
    assert sweep(project, "--max-calls", "0", "--seed", "1").json["spending"]["stored"] == 0
    with (project.root / "AGENTS.md").open("a") as file:
        file.write("- Be brief.\n")
    assert sweep(project, "--max-calls", "0").json["spending"]["stored"] == 0


@pytest.mark.parametrize("kind", ["openai", "anthropic"])
@pytest.mark.parametrize("good", [0, 120])
def test_a_bad_key_gives_no_verdict_and_is_never_shown(project, server, monkeypatch, kind, good):
    key = "sk-dummy-0123456789abcdefghij"
    monkeypatch.setenv(f"{kind.upper()}_API_KEY", key)
    server.script = lambda call: PLANTED.reply(call) if call.number < good else failure(401, f"bad key {key}")
    run = sweep(PLANTED.write(project, server.config(kind)))
    assert run.slug == (3, "model-error")
    assert "rules" not in run.json
    assert len(server.requests) <= good + 10
    assert key not in run.stdout + run.stderr
    assert not any(key.encode() in content for content in project.snapshot().values())


@pytest.mark.parametrize("status", [0, 1])
def test_a_logged_out_command_gives_no_verdict(project, tmp_path, status):
    project.write(
        "model.sh", f"echo >> {tmp_path}/calls; echo 'Not logged in · Please run /login'; exit {status}"
    )
    run = sweep(PLANTED.write(project, 'model = "command:sh model.sh"\n'))
    assert run.slug == (3, "model-error")
    assert len((tmp_path / "calls").read_text()) <= 10


def test_one_answer_to_every_probe_gives_no_verdict(project, server):
    """It passes a ban with any pile, which would make that rule model-default."""
    server.script = lambda request: "Service is sleeping"
    planted = Planted("vital", "vital", "vital")
    probes = planted.write(project, server.config()).root / "probes.toml"
    probes.write_text(
        probes.read_text().replace('{ contains = "redlax" }', '{ not = { contains = "else" } }')
    )
    run = sweep(project)
    assert set(run.verdicts.values()) == {"inconclusive/model-error"}
    assert "Service is sleeping" in run.stderr

    probes.write_text(probes.read_text().replace('good = ["redlax"]', 'good = ["Service is sleeping"]'))
    assert list(sweep(project).verdicts.values()) == ["unmeasured/model-default"] + ["unmeasured/ignored"] * 2


def test_a_cap_that_allows_no_call_promises_no_progress(project, server):
    run = PLANTED.write(project, server.config() + PRICE).run("ablate", "--prose", "--max-cost", "0.001")
    assert "It allowed no call" in run.stdout
    assert "goes on" not in run.stdout
