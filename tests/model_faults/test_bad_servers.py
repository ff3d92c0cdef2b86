import json
from contextlib import closing

import pytest
from paid_runs import IS_WIDE, spread
from servers import Cut, Raw, failure

from rulerent.core.reply import NoReply, Reply
from rulerent.core.request import Request
from rulerent.models.kinds import make_model
from rulerent.project.model_config import ModelConfig

PAGE = "<!DOCTYPE html>\n<html><head><title>Sign in</title></head><body>redlax</body></html>"
FAULTS = {
    "429": failure(429, retry_after=0),
    "500": failure(500),
    "garbage": Raw(body=b"\x00\xff\xfe{]"),
    "login": Raw(body=PAGE, headers={"Content-Type": "text/html"}),
    "half": Cut("redlax"),
}
APIS = ("openai", "anthropic")


@pytest.mark.parametrize(("command", "kind", "fault"), spread(*FAULTS, kinds=APIS))
def test_a_server_that_fails_now_and_then_changes_no_result(rig, command, kind, fault):
    rig = rig(command, kind)
    rig.fault = lambda number: FAULTS[fault] if number in (0, 3, 4) else None
    assert rig.result(rig.run()) == rig.clean
    rig.check()


@pytest.mark.parametrize("share", [0, 0.5, 0.8, 0.95] if IS_WIDE else [0.5])
@pytest.mark.parametrize(("command", "kind", "fault"), spread(*reversed(FAULTS)))
def test_a_server_that_goes_bad_gives_no_wrong_result(rig, command, kind, fault, share):
    rig = rig(command, kind)
    rig.fault = lambda number: FAULTS[fault] if number >= int(share * rig.needed) else None
    run = rig.run()
    if "error" in run.json:
        assert run.slug == (3, "model-error")
        rig.check(run)
        return
    # Where only its last few calls fail, a run ends as usual, and says what it lacks.
    assert run.json.get("calibration", run.json)["spending"]["failed"] > 0
    if command == "ablate":
        assert [rule["verdict"] for rule in run.json["rules"]] == [
            rule["verdict"] for rule in rig.clean["rules"]
        ]
    (rig.root / "probes.draft.toml").unlink(missing_ok=True)
    rig.check()


@pytest.mark.parametrize("status", [200, 403])
def test_a_login_page_is_named_as_the_cause(rig, status):
    rig = rig("calibrate", "openai")
    rig.fault = lambda number: Raw(status, PAGE)
    assert "a web page, titled 'Sign in'" in rig.run().json["error"]["message"]


@pytest.mark.parametrize("body", [PAGE, json.dumps(failure(429).body)])
@pytest.mark.parametrize(("ask", "kind"), [("Add lodash.", NoReply), ("Write an HTML error page.", Reply)])
def test_an_error_that_a_plain_command_passes_on_is_no_reply(tmp_path, body, ask, kind):
    (tmp_path / "body.txt").write_text(body)
    model = make_model(ModelConfig(model="command:cat body.txt"), tmp_path)
    answers = []
    with closing(model):
        model.start()
        model.answer([Request((), ask)], lambda _, answer: answers.append(type(answer)))
    assert answers == [kind]
