import json
import shutil
import subprocess
import threading
from datetime import timedelta

import pytest
from servers import Server
from studies import NOW, PROBES, adherent, cell_of, reply_to, write_project

from rulerent.core.errors import InputError, MeasurementError
from rulerent.core.reply import NoReply, Reply, Usage
from rulerent.experiments.study.files import held

CELLS = ["conflict", "control", "no-pile", "volume"]


@pytest.fixture
def locked(lab):
    return lab.new().set(rounds=3).register()


def varied(request, rng):
    return f"reply {rng.random()}"


def test_each_wave_holds_each_cell_once_in_an_order_that_the_seed_fixes(lab):
    def orders(seed):
        shutil.rmtree(lab.folder, ignore_errors=True)
        shutil.rmtree(lab.root / ".rulerent", ignore_errors=True)
        lab.new().set(seed=seed).register().run()
        cells = list(map(cell_of, lab.model.requests))
        return [tuple(cells[start : start + 4]) for start in range(0, len(cells), 4)]

    waves = orders(0)
    assert [sorted(wave) for wave in waves] == [CELLS] * 20
    assert len(set(waves)) > 8
    assert waves == orders(0) != orders(1)


def test_no_reply_serves_two_rounds(locked):
    locked.run(varied)
    assert len({each.reply.text for each in locked.replies().values()}) == 12


def test_no_reply_from_before_the_registration_is_used(locked):
    locked.run(varied)
    shutil.rmtree(locked.folder)
    run = locked.new().set(rounds=3).register(now=NOW + timedelta(seconds=1)).run(varied)
    assert (run.spending.calls, run.spending.stored) == (12, 0)


def test_one_probe_a_call_makes_many_replies_and_few_files(lab):
    run = lab.new().set(rounds=12, ask="one-by-one").register().run(card={"batch": 64})
    assert run.replies == 12 * 4 * 6 == len(lab.model.requests)
    assert len(list((lab.folder / "replies").iterdir())) == 13
    asks = [ask for _, ask, _, _ in PROBES.values()]
    assert all(
        sum(ask in request.ask for ask in asks) == request.answers == 1 for request in lab.model.requests
    )


def test_a_reply_is_kept_to_the_character_with_its_facts(locked):
    reply = Reply('é\r\n\u2028 "x"\\\0\ud83d\n', cut_off=True, usage=Usage(7, 1, 2, 3), model="m-1")
    locked.run(lambda *_: reply)
    assert [each.reply for each in locked.replies().values()] == [reply] * 12
    line = json.loads((locked.folder / "replies/index.jsonl").read_text().split("\n")[0])
    assert {"hash", "model", "date", "usage", "cut_off"} <= set(line)


def test_nothing_is_asked_without_a_yes_and_the_plan_counts_what_is_left(locked):
    locked.run(max_calls=5)
    plans = []
    with pytest.raises(InputError, match="not accepted"):
        locked.run(approve=plans.append)
    assert not locked.model.requests
    assert plans[0].expected.calls == 7


def test_a_capped_run_is_incomplete_and_a_fresh_clone_pays_only_for_the_rest(locked):
    run = locked.run(varied, max_calls=5)
    assert (run.complete, run.replies, run.spending.cap) == (False, 5, "max-calls")
    before = locked.replies()
    shutil.rmtree(locked.root / ".rulerent")
    run = locked.run(varied)
    assert (run.complete, run.new, len(locked.model.requests)) == (True, 7, 7)
    assert before.items() < locked.replies().items()
    assert locked.run(approve=False).complete


def test_a_failed_call_is_never_a_reply_and_is_asked_again(locked):
    run = locked.run(lambda request, rng: NoReply("too long") if cell_of(request) == "volume" else "fine")
    assert (run.complete, run.replies, run.failures) == (False, 9, ("too long",))
    assert {each.reply.text for each in locked.replies().values()} == {"fine"}
    assert locked.run().complete
    assert list(map(cell_of, locked.model.requests)) == ["volume"] * 3


@pytest.mark.parametrize("ending", [KeyboardInterrupt, MeasurementError])
def test_replies_reach_the_folder_when_the_run_is_stopped(locked, ending):
    def script(request, rng):
        if len(locked.model.requests) <= 5:
            return "fine"
        if ending is KeyboardInterrupt:
            raise KeyboardInterrupt
        return NoReply("logged out", "fatal")

    with pytest.raises(ending):
        locked.run(script)
    assert len(locked.replies()) == 5


@pytest.mark.parametrize("gone", ["replies", "replies/round-002.jsonl"])
def test_deleting_replies_brings_the_same_ones_back(locked, gone):
    locked.run(varied)
    before = {slot: each.reply for slot, each in locked.replies().items()}
    (shutil.rmtree if gone == "replies" else lambda path: path.unlink())(locked.folder / gone)
    assert locked.run(lambda *_: "better").complete
    assert {slot: each.reply for slot, each in locked.replies().items()} == before


def test_an_unwelcome_reply_cannot_be_drawn_again(locked):
    locked.run()
    (locked.folder / "replies/round-002.jsonl").unlink()
    shutil.rmtree(locked.root / ".rulerent")
    with pytest.raises(InputError, match="4 of the replies in the index are missing"):
        locked.run()
    assert not locked.model.requests


@pytest.mark.parametrize(
    ("name", "old", "new", "said"),
    [
        ("round-001.jsonl", "npm install", "pnpm add", "reply was edited"),
        ("round-001.jsonl", '"round": 1', '"round": 4', "does not list"),
        ("round-001.jsonl", "{", "", "cannot be read"),
        ("index.jsonl", '"cut_off": false', '"cut_off": true', "line was edited"),
    ],
)
def test_an_edited_reply_is_noticed(locked, name, old, new, said):
    locked.run(adherent())
    with pytest.raises(InputError, match=said):
        locked.edit(old, new, f"replies/{name}").replies()


def test_a_line_taken_out_of_the_index_is_noticed(locked):
    locked.run()
    line = (locked.folder / "replies/index.jsonl").read_text().splitlines(keepends=True)[3]
    with pytest.raises(InputError, match="follows one that is gone"):
        locked.edit(line, "", "replies/index.jsonl").open()


def test_a_model_that_changes_under_its_name_is_reported(locked):
    run = locked.run(lambda request, rng: Reply("x", model="old" if "round 1" in request.draw else "new"))
    assert run.warnings == ("The replies of model.main came from several models: new, old.",)


def test_many_cut_off_replies_are_reported_before_all_are_paid_for(locked):
    run = locked.run(lambda request, rng: Reply("x", cut_off=cell_of(request) == "volume"), max_calls=4)
    assert run.warnings[0].startswith("1 of the 4 replies of model.main were cut off")


def test_two_commands_do_not_work_on_one_study_at_once(locked):
    with held(locked.folder), pytest.raises(InputError, match="another command"):
        locked.run()


def test_the_commands_lock_a_study_and_resume_it_after_a_kill(project):
    reached, killed = threading.Event(), threading.Event()

    def script(request):
        if request.number == 5:
            reached.set()
            killed.wait(60)
        return reply_to(request.text)

    with Server(script) as server:
        write_project(project).write("rulerent.toml", f"[prose]\nconcurrency = 1\n{server.config()}")
        assert project.run("study", "new", "study", "--json").json["ready"]
        design = project.root / "study/study.toml"
        design.write_text(design.read_text().replace("rounds  = 20", "rounds = 3"))
        assert project.run("study", "run", "study", "--yes", "--json").slug == (2, "not-registered")
        registered = project.run("study", "register", "study")
        assert "hardly" in registered.stderr
        assert "FALL OF 40" in registered.stdout
        assert project.run("study", "run", "study", "--json").slug == (2, "not-approved")
        with subprocess.Popen(project.command("study", "run", "study", "--yes")) as child:
            assert reached.wait(120)
            child.kill()
        killed.set()
        capped = project.run("study", "run", "study", "--yes", "--max-calls", "2", "--json")
        assert (capped.status, capped.json["complete"], capped.json["replies"]) == (0, False, 7)
        design.write_text(design.read_text().replace("rounds = 3", "rounds = 4"))
        assert project.run("study", "run", "study", "--yes", "--json").slug == (2, "study-changed")
        assert "AFTER DATA" in project.run("study", "amend", "study", "--reason", "Too few.").stdout
        assert "The study is complete" in project.run("study", "run", "study", "--yes").stdout
    assert len(server.requests) == 16 + 1
    assert all(
        len(request.body["messages"]) <= 2 and "tools" not in request.body for request in server.requests
    )
