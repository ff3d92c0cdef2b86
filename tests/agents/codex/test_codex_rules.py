import os

import pytest

from rulerent.agents.codex import shell
from rulerent.agents.codex.rules import Rules, parse_rules, read_rules
from rulerent.agents.launch import Launch


@pytest.fixture
def launch(project):
    return Launch.at(project.root, project.root, user=False)


def patterns(source):
    file = parse_rules(source, "a.rules")
    assert (file.error, file.doubt) == (None, None)
    return [" ".join("|".join(choices) for choices in entry.pattern) for entry in file.entries]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('GIT = ["git"]\nprefix_rule(GIT + [["a", "b"]])', ["git a|b"]),
        ('for x in "a b c".split():\n  if x == "b":\n    continue\n  prefix_rule([x])', ["a", "c"]),
        ('def f(*words, ):\n  prefix_rule(list(words))\nf("a", "b")', ["a b"]),
        (
            'for k, v in {"a": 1}.items():\n  prefix_rule([f"{k}-{v}", "%s!" % k, "{}?".format(k)])',
            ["a-1 a! a?"],
        ),
        ('x = ["a"]\ny = x\ny += ["b"]\nx.append("c")\nprefix_rule(**{"pattern": y[1:]})', ["b c"]),
        ('[prefix_rule([a, b]) for a in ["x", "y"] for b in ["1"] if a not in ["y"]]', ["x 1"]),
        ('"""Rules."""\r\n\t\r\n# é\tx\r\nprefix_rule(["é\\t"], match=["\'é\\t\' x"])\r\n', ["é\t"]),
    ],
)
def test_starlark_is_evaluated(source, expected):
    assert patterns(source) == expected


@pytest.mark.parametrize(
    "source",
    [
        *(
            'prefix_rule(["a" "b"])',
            'prefix_rule(["a"],\t"allow")',
            'prefix_rule(("a",))',
            "prefix_rule([[]])",
        ),
        *('prefix_rule(["a"], None)', 'prefix_rule(["a"], justification=" ")', 'prefix_rule(["a"], why="x")'),
        *('prefix_rule(["a"], not_match=["/bin/a"])', 'host_executable("a", ["a"])', "import os", "x = {1}"),
        *(
            'load("a", "b")',
            'def f(): print("never called")',
            'prefix_rule(["a"]),',
            "\ufeff",
            "\0",
            " x = 1",
        ),
        '__import__("os").system("x")',
    ],
)
def test_what_codex_refuses_is_a_startup_error(source, launch):
    file = parse_rules(f'prefix_rule(["ok"])\n{source}\n', "a.rules")
    ruling = Rules(launch, [file]).decide("Bash", {"command": "ok"})
    assert ruling.startup_error.startswith("a.rules:2: ")


@pytest.mark.parametrize(
    "source",
    [
        "f = lambda: 1",
        "def f():\n  f()\nf()",
        'x = "a"\nfor i in range(99):\n  x = x + x',
        "for i in range(99999):\n  for j in range(99999):\n    pass",
        "for k in range(99999):\n  for j in range(99999):\n    break",
        "x = [1]\nfor i in x:\n  x.append(i)",
        'x = "a".__class__',
        'x = "{0.__class__}".format("a")',
        "x = " + "[" * 5000 + "]" * 5000,
        "x = 1" + " + 1" * 5000,
    ],
    ids=lambda source: source[:30],
)
def test_what_cannot_be_evaluated_is_unknown_and_no_startup_error(source, launch):
    file = parse_rules(f'prefix_rule(["ok"])\n{source}\n', "a.rules")
    ruling = Rules(launch, [file]).decide("Bash", {"command": "ok"})
    assert (ruling.decision, ruling.startup_error) == ("unknown", None)


def test_a_span_takes_out_just_its_rule():
    content = '# é\nprefix_rule(["é"]); prefix_rule(["b"])\nprefix_rule(\n  ["c"],\n)\n'.encode()
    entries = parse_rules(content, "a.rules").entries
    left = [patterns(content[: entry.span.start] + content[entry.span.end :]) for entry in entries]
    assert left == [["b", "c"], ["é", "c"], ["é", "b"]]
    assert [(entry.place.line, entry.is_alone) for entry in entries] == [(2, True), (2, True), (3, True)]


def test_the_rules_of_a_loop_share_its_span():
    first, second = parse_rules('for x in ["a", "b"]:\n  prefix_rule([x])', "a.rules").entries
    assert (first.span, first.is_alone, first.place.line) == (second.span, False, 2)


def test_without_leaves_the_original_alone(launch):
    rules = Rules(
        launch, [parse_rules('prefix_rule(["a"])\nprefix_rule(["a", "b"], "forbidden")', "a.rules")]
    )
    fewer = rules.without(rules.entries[1:])
    call = ("Bash", {"command": "a b"})
    assert (rules.decide(*call).decision, fewer.decide(*call).decision) == ("deny", "allow")
    assert fewer.without(fewer.entries).decide(*call).sandboxed


@pytest.mark.parametrize(
    ("command", "decision"),
    [
        ("/x/a 1", "allow"),
        ("/x/a 2", "deny"),
        ("./a", "deny"),
        ("/x/b", "ask"),
        ("/y/b", "sandboxed"),
        ("a HEAD~1", "sandboxed"),
        ('for x in 1; do env A=1 rm "$x" -rf; done', "ask"),
        ("rm -- -f", "sandboxed"),
    ],
)
def test_paths_and_unsplit_commands(command, decision, launch):
    source = 'prefix_rule(["a"], "forbidden")\nprefix_rule(["/x/a", "1"])\n'
    source += 'prefix_rule(["b"], "prompt")\nhost_executable("b", ["/x/b"])'
    ruling = Rules(launch, [parse_rules(source, "a.rules")]).decide("Bash", {"command": command})
    assert ("sandboxed" if ruling.sandboxed else ruling.decision) == decision


def test_links_and_fifos_are_passed_over(project, launch):
    real = project.write("real.rules", 'prefix_rule(["a"], "forbidden")')
    folder = project.write(".codex/rules/notes.txt", "not Starlark").parent
    (folder / "link.rules").symlink_to(real)
    os.mkfifo(folder / "pipe.rules")
    assert Rules(launch, read_rules(launch)).decide("Bash", {"command": "a"}).sandboxed


def test_an_administrators_rules_make_the_answer_unknown(project, private_home):
    project.write(private_home / "managed/codex/requirements.toml", "[rules]\nprefix_rules = []")
    launch = Launch.at(project.root, project.root)
    assert Rules(launch, read_rules(launch)).decide("Bash", {"command": "a"}).decision == "unknown"


def test_a_broad_saved_rule_counts_only_once_codex_has_had_its_purge(project, private_home):
    project.write(
        private_home / ".codex/rules/default.rules", 'prefix_rule(pattern=["git"], decision="allow")'
    )
    launch = Launch.at(project.root, project.root)
    assert Rules(launch, read_rules(launch)).decide("Bash", {"command": "git log"}).sandboxed
    project.write(private_home / ".codex/.sandbox_migration", "v1")
    assert not Rules(launch, read_rules(launch)).decide("Bash", {"command": "git log"}).sandboxed


def test_a_granular_policy_still_asks_about_a_forced_rm(project, launch):
    kinds = "sandbox_approval = false, rules = false, mcp_elicitations = false"
    project.write(".codex/config.toml", f"approval_policy.granular = {{{kinds}}}")
    rules = Rules(launch, [parse_rules('prefix_rule(["a"], "prompt")', "a.rules")])
    assert [rules.decide("Bash", {"command": each}).decision for each in ("rm -f x", "a")] == ["ask", "deny"]


def test_a_huge_command_is_unknown_and_a_long_one_is_judged_but_not_kept(launch):
    rules = Rules(launch, [parse_rules('prefix_rule(["foo"], decision="forbidden")', "a.rules")])
    caches = (shell._cached_commands, shell._cached_danger)
    before = [cache.cache_info() for cache in caches]

    def decision(start, length):
        return rules.decide("Bash", {"command": start + "a" * length}).decision

    assert decision("foo ", shell.LONGEST) == "unknown"
    assert (decision("foo ", 5000), decision("rm -f ", 5000)) == ("deny", "ask")
    assert [cache.cache_info() for cache in caches] == before


@pytest.mark.parametrize("command", ["foo " * 5000, ";".join(f"foo{n}" for n in range(500))], ids=len)
def test_a_long_command_has_a_short_reason(launch, command):
    assert len(Rules(launch, []).decide("Bash", {"command": command}).why) < 300
