import json
import os
import tempfile
from dataclasses import replace

import pytest

from rulerent.core.errors import InputError, MeasurementError
from rulerent.core.reply import NoReply, Reply, Usage
from rulerent.core.request import PileText, Request
from rulerent.models.kinds import make_model
from rulerent.project.model_config import ModelConfig, PriceConfig

PILE = (PileText("AGENTS.md", "- Use pnpm.\n", "- Use pnpm."),)
REQUEST = Request(PILE, "Add lodash.")
JSON = {"options": {"json": True}}


def model_of(project, script=None, line="python3 -S tools/model.py", **keys):
    if script:
        project.write("tools/model.py", "import json, os, sys\n" + script)
    return make_model(ModelConfig(model=f"command:{line}", **keys), project.root)


def ask(model, request=REQUEST):
    answers = {}
    model.start()
    model.answer([request], answers.__setitem__)
    return answers[0]


def test_the_prompt_arrives_on_stdin_and_no_shell_sees_it(project):
    request = replace(REQUEST, ask="Explain $(echo 1) and `echo 2`; é.", system="Be brief.")
    text = ask(model_of(project, line="cat"), request).text
    assert text.startswith("Be brief.\n\n<instructions>")
    assert text.endswith(f"- Use pnpm.\n</instructions>\n\n{request.ask}")


def test_each_call_runs_in_a_new_empty_folder_with_the_users_environment(project, monkeypatch):
    monkeypatch.setenv("FLAVOUR", "mint")
    project.write("AGENTS.md", "- Use pnpm.")
    script = "print(json.dumps([os.listdir(), os.getcwd(), dict(os.environ)])); open('memory', 'w')"
    model = model_of(project, script)
    for _ in range(2):
        files, folder, environment = json.loads(ask(model).text)
        assert files == []
        assert not folder.startswith(str(project.root))
        assert (environment["FLAVOUR"], environment["RULERENT_PROJECT"]) == ("mint", str(project.root))
        assert os.path.realpath(environment["PWD"]) == folder


def test_only_words_that_are_paths_are_taken_for_files(project):
    project.write("run", "")
    settings = project.write("a.toml", "")
    line = f"python3 -S tools/model.py run --with=a.toml llama3.2 . {'x.' * 300}"
    words = json.loads(ask(model_of(project, "print(json.dumps(sys.argv[1:]))", line)).text)
    assert words == ["run", f"--with={settings}", "llama3.2", ".", "x." * 300]


def test_an_edited_script_has_another_fingerprint(project):
    first = model_of(project, "print(1)").fingerprint(REQUEST)
    assert model_of(project, "print(1)").fingerprint(REQUEST) == first
    assert model_of(project, "print(2)").fingerprint(REQUEST) != first


def test_a_log_that_the_command_writes_leaves_its_fingerprint(project):
    line = f"python3 -S tools/model.py '{project.root}/calls.log'"
    model = model_of(project, "open(sys.argv[1], 'a').write('called')", line)
    first = model.fingerprint(REQUEST)
    ask(model)
    assert model_of(project, line=line).fingerprint(REQUEST) == first


def test_a_command_that_names_the_pile_is_refused(project):
    project.write("AGENTS.md", "- Use pnpm.")
    with pytest.raises(InputError, match="every rule"):
        ask(model_of(project, line="cat ./AGENTS.md -"))


def test_a_temporary_folder_inside_the_project_is_refused(project, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(project.root))
    with pytest.raises(InputError, match="TMPDIR"):
        model_of(project, line="cat").start()


@pytest.mark.parametrize(
    ("script", "keys", "fault", "words"),
    [
        ("print('half a reply'); sys.exit('logged out')", {}, "call", "exited with 1: logged out"),
        ("sys.exit(75)", {}, "passing", "75"),
        ("sys.exit(127)", {}, "fatal", "127"),
        ("print('half', flush=True); os.kill(os.getpid(), 9)", {}, "call", "signal 9"),
        ("import time; print('half', flush=True); time.sleep(60)", {"timeout": 0.3}, "call", "0.3 s"),
        ("while True: print('x' * 9999)", {}, "call", "printed more"),
        ("print('Not logged in.'); print('Run `agent login`.')", {}, "call", "Not logged in"),
        ("print(json.dumps({'text': 'Invalid API key'}))", JSON, "call", "Invalid API key"),
        ("print('session expired', file=sys.stderr)", {}, "call", "session expired"),
        ("print('plain')", JSON, "call", "JSON"),
        ("print(json.dumps({'text': 'half', 'cutoff': True}))", JSON, "call", "cutoff"),
    ],
)
def test_a_failure_is_no_reply(project, script, keys, fault, words):
    answer = ask(model_of(project, script, **keys))
    assert isinstance(answer, NoReply)
    assert (answer.fault, answer.cost) == (fault, None)
    assert words in answer.detail


def test_json_carries_the_system_text_the_limit_and_the_usage(project):
    script = """
given = json.load(sys.stdin)
assert 'Use pnpm' in given['system'] and given['user'] == 'Add lodash.'
text = '{max_tokens} {temperature} {seed}'.format(**given)
print(json.dumps(dict(text=text, cut_off=True, usage=dict(input=9, output=2), cost=1, model='m')))
"""
    model = model_of(project, script, channel="system", max_tokens=50, temperature=0.5, **JSON)
    answer = ask(model, replace(REQUEST, answers=3, seed=7))
    assert answer == Reply("150 0.5 7", True, Usage(input=9, output=2), 1.0, "m")


def test_cost_has_a_bound_only_where_the_command_is_told_its_limit(project):
    price = PriceConfig(1, 1000)
    assert model_of(project, line="cat").most_cost(REQUEST) is None
    assert model_of(project, line="cat", price=price).most_cost(REQUEST) is None
    assert model_of(project, line="cat", price=PriceConfig(0, 0)).most_cost(REQUEST) == 0
    assert 0.1 < model_of(project, line="cat", price=price, max_tokens=100, **JSON).most_cost(REQUEST) < 0.101


def test_a_key_that_the_command_prints_is_masked(project, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "hunter2-hunter2")
    assert ask(model_of(project, "print('got', os.environ['SOME_API_KEY'])")).text == "got [key]"
    assert "hunter2" not in ask(model_of(project, "sys.exit(os.environ['SOME_API_KEY'])")).detail
    assert "hunter2" not in model_of(project, line="cat --key hunter2-hunter2").card.name


def test_a_missing_program_is_found_out_before_any_call(project):
    model = model_of(project, line="no-such-program-here")
    with pytest.raises(MeasurementError, match="no-such-program-here"):
        model.start()


@pytest.mark.parametrize(
    ("line", "keys"),
    [
        ("", {}),
        ("cat 'open", {}),
        ("cat | head", {}),
        ("cat", {"temperature": 1}),
        ("cat", {"options": {"x": 1}}),
    ],
)
def test_a_setting_that_cannot_work_is_refused(project, line, keys):
    with pytest.raises(InputError):
        model_of(project, line=line, **keys)
