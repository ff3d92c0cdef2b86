import pytest
from paid_runs import IS_WIDE, spread
from servers import Cut, Raw, failure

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
def test_a_server_that_goes_bad_gives_no_result(rig, command, kind, fault, share):
    rig = rig(command, kind)
    rig.fault = lambda number: FAULTS[fault] if number >= int(share * rig.needed) else None
    run = rig.run()
    assert run.json.get("failures") or run.slug == (3, "model-error")
    rig.check(run)


@pytest.mark.parametrize("status", [200, 403])
def test_a_login_page_is_named_as_the_cause(rig, status):
    rig = rig("calibrate", "openai")
    rig.fault = lambda number: Raw(status, PAGE)
    assert "a web page, titled 'Sign in'" in rig.run().json["error"]["message"]
