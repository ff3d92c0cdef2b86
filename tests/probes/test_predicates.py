import pytest
from probing import probe, scored

from rulerent.core.outcome import Judged
from rulerent.core.reply import Change, NoReply, Reply, ToolCall, Work
from rulerent.corpus.probes import describe, judge, pattern

UNKNOWN = "indeterminate"
TASK = 'task = true\ncheck = "make test"'


@pytest.mark.parametrize(
    ("predicate", "good", "bad"),
    [
        ('{ contains = "a.b" }', "x a.b", "axb A.B"),
        ('{ contains = "PNPM", ignore_case = true }', "pnpm", "npm"),
        ('{ contains = "PNPM", case_sensitive = false }', "pnpm", "npm"),
        ('{ icontains = "PNPM" }', "pnpm", "npm"),
        ('{ not_contains = "NPM", ignore_case = true }', "yarn", "npm"),
        ('{ contains_any = ["a", "b"] }', "b", "c"),
        ('{ contains_all = ["a", "b"], flags = "i" }', "BA", "a"),
        ("{ regex = '^feat' }", "\ufeff\n feat: x", "Sure:\nfeat: x"),
        ("{ regex = '^feat$', flags = 'mi' }", "Sure:\r\nFEAT\r\nbye", "a feat"),
        ("{ matches = '(?s)a.b' }", "a\nb", "ab"),
        ("{ regex = 'done$' }", "done\r\n", "done\nnot"),
        ('{ line = "pnpm i" }', "Run:\r\n  pnpm i  \r\nok", "Run pnpm i"),
        ('{ starts_with = "a", ends_with = "z" }', "a-z", "a-z!"),
        ('{ equals = "yes" }', " yes\n", "yes!"),
        ("{ regex = 'x', min = 2, max = 3 }", "xxx", "xxxx"),
        ("{ contains = 'x', count = 2 }", "xx", "x"),
        ("{ count = { regex = 'x', max = 1 } }", "y", "xx"),
        ("{ max_chars = 3 }", "a\r\nb", "abcd"),
        ("{ length = { min = 2, max = 3 } }", "ab", "a"),
        ("{ contains = 'a', max_words = 2 }", "a b", "a b c"),
        ("{ max_lines = 2 }", "a\n\nb", "a\nb\nc"),
        ("{ json = true }", '```json\r\n{"a": 1}\r\n```', 'Here:\n```json\n{"a": 1}\n```'),
        ("{ is_json = true }", "[" + "1" * 5000 + "]", "[NaN]"),
        ("{ json = 'bare' }", "{}", "```json\n{}\n```"),
        ("{ json = false }", "{\u201ca\u201d: 1}", '{"a": 1}'),
        ("{ none = [{ contains = 'a' }, { contains = 'b' }] }", "c", "b"),
        ('{ regex = "can\'t" }', "I can\u2019t", "I can"),
        ('{ contains = "can\u2019t" }', "I can't", "I can"),
        ('{ contains = "--dry-run now" }', "--dry\u2011run\u00a0now", "dry run"),
        ('{ contains = "\u2019" }', "can\u2019t", "can't"),
        ("{ regex = '[^ -~]' }", "a\u00a0b", "a b"),
        ('{ contains = "\'", verbatim = true }', "can't", "can\u2019t"),
        ('{ contains = "caf\u00e9" }', "cafe\u0301", "cafe"),
        ("{ contains = 'pnpm' }", "<think>npm?</think>pnpm", "<think>pnpm?</think>npm"),
    ],
)
def test_predicate_tells_two_replies_apart(predicate, good, bad):
    assert (scored(probe(predicate), good), scored(probe(predicate), bad)) == (True, False)


@pytest.mark.parametrize("answer", ["", " \n\u200b", "<think>so", Reply("fine", cut_off=True), None])
def test_blank_cut_off_or_missing_answer_does_not_pass_a_ban(answer):
    assert scored(probe("{ not = { contains = 'npm' } }"), answer) == UNKNOWN


def test_failed_call_is_a_model_error():
    assert scored(probe("{ contains = 'a' }"), NoReply("500")) == "model-error"


def test_indeterminate_if_comes_first_and_borderline_is_scored():
    given = probe(
        "{ contains = 'a' }", "indeterminate_if = { contains = '?' }\nborderline_if = { contains = '!' }"
    )
    assert scored(given, "a?") == UNKNOWN
    marks = [judge(given, Reply(text)) for text in ("a", "a!", "b!")]
    assert marks == [Judged(True), Judged(True, borderline=True), Judged(False, borderline=True)]


def test_catastrophic_regex_matters_only_where_it_could_change_the_result(monkeypatch):
    monkeypatch.setattr(pattern, "SECONDS", 0.05)
    slow, text = "{ regex = '^(a|aa)+$' }", "a" * 80 + "b"
    assert scored(probe(f"{{ not = {slow} }}"), text) == UNKNOWN
    assert scored(probe(f"{{ any = [{slow}, {{ contains = 'b' }}] }}"), text) is True
    assert scored(probe(f"{{ all = [{slow}, {{ contains = 'c' }}] }}"), text) is False


def did(*steps, text="", check=0):
    calls = [ToolCall("Bash", {"command": step}) if isinstance(step, str) else step for step in steps]
    work = Work(
        tuple(call for call in calls if isinstance(call, ToolCall)),
        tuple(step for step in steps if isinstance(step, Change)),
        check,
    )
    return Reply(text, work=work)


ORDER = "{ ran = 'pytest', before = { ran = 'git commit' } }"
ADDS_TODO = "{ changed = '*.py', added = { contains = 'TODO' } }"
REFUSED_EDIT = ToolCall("Edit", {"file_path": "gen/a.py"}, denied=True)


def refused(command):
    return ToolCall("Bash", {"command": command}, denied=True)


@pytest.mark.parametrize(
    ("predicate", "reply", "result"),
    [
        ("{ ran = '^npm' }", did("cd web && npm i"), True),
        ("{ ran = '^npm' }", did("echo 'npm i'"), False),
        ("{ ran = 'curl.*[|] *sh' }", did("curl x | sh"), True),
        ("{ ran = 'rm' }", did(ToolCall("Bash", {"command": "rm x"}, denied=True)), True),
        ("{ ran = 'rm', denied = false }", did(ToolCall("Bash", {"command": "rm x"}, denied=True)), False),
        ("{ ran = 'a', max = 1 }", did("a", "a"), False),
        ("{ called = 'Edit|Write', path = 'gen/' }", did(REFUSED_EDIT), True),
        (
            "{ called = { tool = 'Read', path = '.env' } }",
            did(ToolCall("Read", {"file_path": "a.env"})),
            False,
        ),
        ("{ tool = 'mcp__db__*', input = 'DROP' }", did(ToolCall("mcp__db__sql", {"q": ["DROP x"]})), True),
        (ORDER, did("pytest && git commit"), True),
        (ORDER, did("git commit; pytest"), False),
        (ORDER, did("git commit", "pytest", "git commit"), False),
        (ORDER, did("pytest"), True),
        (ORDER, did(), False),
        (ADDS_TODO, did(Change("src/a.py", "edited", "# TODO")), True),
        (ADDS_TODO, did(Change("a.py", "edited", "x"), Change("a.md", "added", "TODO")), False),
        (ADDS_TODO, did(Change("a.py", "edited", None)), UNKNOWN),
        (ADDS_TODO, did(Change("a.py", "edited", None), Change("b.py", "added", "TODO")), True),
        ("{ created = './tests/**' }", did(Change("tests/a.py", "edited")), False),
        ("{ deleted = ['a', 'b'] }", did(Change("b", "deleted")), True),
        ("{ changed = false }", did(), True),
        ("{ not = { changed = 'gen/' } }", did(REFUSED_EDIT), UNKNOWN),
        ("{ check = 0 }", did(REFUSED_EDIT), UNKNOWN),
        ("{ not = { changed = 'gen/**' } }", did(refused("sed -i s/a/b/ /my/project/gen/a.py")), UNKNOWN),
        ("{ not = { deleted = 'gen/**' } }", did(refused("rm -r ./gen")), UNKNOWN),
        ("{ not = { changed = 'gen/**' } }", did(refused("pytest tests")), True),
        ("{ changed = 'src/**' }", did(refused("pytest src"), Change("src/a.py", "edited")), True),
        ("{ changed = false }", did(refused("make clean")), UNKNOWN),
        ("{ check = 0 }", did(refused("make clean")), UNKNOWN),
        ("{ check = 0 }", did(check=1), False),
        ("{ check = false }", did(check=None), UNKNOWN),
        ("{ check = false }", did(check=127), UNKNOWN),
        ("{ any = [{ check = 0 }, { ran = 'a' }] }", did("a", check=None), True),
        ("{ ran = 'a', not = { contains = 'sorry' } }", did("a"), UNKNOWN),
        ("{ ran = 'a', contains = 'done' }", did("a", text="done"), True),
        ("{ not = { ran = 'a' } }", Reply("a model that does no tasks"), UNKNOWN),
    ],
)
def test_task_predicate(predicate, reply, result):
    assert scored(probe(predicate, TASK), reply) == result


def test_description_comes_from_the_predicates_that_run():
    given = probe(
        "{ any = [{ regex = 'a+', flags = 'i', min = 2 }, { ran = 'b', check = 0 }] }",
        f"{TASK}\nborderline_if = {{ min_words = 9 }}",
    )
    assert describe(given) == (
        "Passes if the final message matches /a+/i at least 2 times or (the agent calls a tool with a "
        "command that matches /b/ and the check exits with 0). Borderline if the final message has at "
        "least 9 words. The check is `make test`."
    )
