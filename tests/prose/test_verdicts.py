import pytest
from planted import Planted
from servers import Says, Server

FORTY = Planted(
    *["vital"] * 14,
    "twin",
    *["default"] * 8,
    "harmful",
    *["unprobed"] * 12,
    "ignored",
    "twin",
    "vital",
    "vital",
)
FEW = Planted("vital", "default", "unprobed")


def sweep(project, *flags):
    return project.ablate("--prose", "--yes", *flags)


@pytest.mark.parametrize("pack", ["1", "10"])
def test_each_rule_of_a_planted_file_gets_its_verdict(project, pack):
    with Server(FORTY.reply) as server:
        before = FORTY.write(project, server.config()).snapshot()
        run = sweep(project, "--pack", pack)
    assert run.verdicts == FORTY.expected()
    first, second = map(FORTY.id, FORTY.twins)
    assert (run.rules[first]["partners"], run.rules[second]["partners"]) == ([second], [first])
    assert (run.json["complete"], run.json["trials"]) == (True, len(server.requests))
    assert run.json["method"] == ("sampled" if pack == "1" else "packed")
    assert before.items() <= project.snapshot().items()


def test_a_result_has_its_counts_and_an_interval(project):
    with Server(FEW.reply) as server:
        vital, default, unprobed = sweep(FEW.write(project, server.config())).rules.values()
    assert (vital["policy"], vital["file"], vital["line"], vital["delta"]) == (None, "AGENTS.md", 3, -100)
    assert vital["with"]["passed"] == vital["without"]["failed"] == vital["pairs"] > 0
    assert vital["interval"][0] == -100
    assert vital["interval"][1] < 0
    assert default["interval"][0] < 0 < default["interval"][1]
    assert (default["class"], default["no_pile"]["failed"]) == ("generic-overlap", 0)
    assert (unprobed["delta"], unprobed["interval"], unprobed["probes"]) == (None, None, [])


def test_the_report_names_the_model_and_its_limits(project):
    with Server(FEW.reply) as server:
        run = FEW.write(project, server.config()).run("ablate", "--prose", "--yes")
    assert "Verdicts hold for openai:scripted only" in run.stdout
    assert "untested, not useless" in run.stdout
    assert "127.0.0.1" in run.stderr


def test_one_rule_comes_with_its_diff_and_replies(project):
    with Server(FEW.reply) as server:
        FEW.write(project, server.config())
        [rule] = sweep(project, "--rule", FEW.id("alder")).rules.values()
    assert f"-- {FEW.text('alder')}" in rule["diff"]
    assert {("with", "pass"), ("without", "fail")} <= {
        (one["arm"], one["outcome"]) for one in rule["samples"]
    }
    assert all("alder" in request.ask for request in server.requests)


def test_blank_replies_without_a_rule_earn_it_no_credit(project):
    planted = Planted("silencing", "vital")
    with Server(planted.reply) as server:
        run = sweep(planted.write(project, server.config()))
    assert run.verdicts == planted.expected()
    rule = run.rules[planted.id("alder")]
    assert (rule["without"]["failed"], rule["delta"]) == (0, None)
    assert len(run.json["unscored"]) == rule["without"]["indeterminate"] > 0


def test_cut_off_replies_are_not_scored(project):
    with Server(lambda request: Says(FEW.reply(request), cut_off=True)) as server:
        run = sweep(FEW.write(project, server.config()), "--gate", "--max-unmeasured", "none")
    assert list(run.verdicts.values())[:2] == ["inconclusive/indeterminate"] * 2
    assert run.status == 1
    assert "give a new --seed" in project.run("ablate", "--prose").stdout


def test_borderline_replies_are_scored_and_listed(project):
    planted = Planted("vital")
    with Server(planted.reply) as server:
        planted.write(project, server.config())
        with (project.root / "probes.toml").open("a") as file:
            file.write('borderline_if = { contains = "else" }\n')
        run = sweep(project)
    assert run.verdicts == planted.expected()
    assert {(one["outcome"], one["text"]) for one in run.json["borderline"]} == {("fail", "something else")}


def test_a_faulty_probe_stops_the_run_before_any_call(project):
    with Server(FEW.reply) as server:
        probes = FEW.write(project, server.config()).root / "probes.toml"
        probes.write_text(probes.read_text().replace("What should I call the alder one?", FEW.text("alder")))
        assert sweep(project).status == 2
    assert not server.requests


def test_tasks_are_not_put_to_a_model_without_tools(project):
    planted = Planted("vital", "vital")
    with Server(planted.reply) as server:
        planted.write(project, server.config())
        with (project.root / "probes.toml").open("a") as file:
            file.write("task = true\n")
        run = sweep(project)
    assert list(run.verdicts.values()) == ["load-bearing", "unmeasured/no-case"]
    assert "Tasks need claude-code: or codex:" in run.stderr
    assert not any("birch" in request.ask for request in server.requests)


def test_the_listing_has_the_same_rules_and_calls_nothing(project):
    FEW.write(project, 'model = "command:false"\n')
    assert list(project.run("rules", "--json").rules) == list(FEW.expected())
    project.deny_list("rm -rf")
    assert [rule["policy"] for rule in project.run("rules", "--json").json["rules"]] == [
        "guard",
        None,
        None,
        None,
    ]


@pytest.mark.parametrize(
    "flags",
    [
        ["--model", "local:"],
        ["--max-calls", "0"],
        ["--prose", "--exhaustive"],
        ["--prose", "--no-cache"],
        ["--prose", "--pack", "11"],
        ["--prose", "--max-cost", "-1"],
        ["--prose", "--plan", "--gate"],
    ],
)
def test_a_flag_that_would_do_nothing_is_refused(project, flags):
    assert FEW.write(project, 'model = "command:false"\n').ablate(*flags).slug == (2, "usage")
