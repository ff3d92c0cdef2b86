import pytest
from syntax.finding import directions, ids, read, without

from rulerent.syntax.site import NEVER

USE = "\nif any(x in command for x in DENY):\n    sys.exit(2)\n"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('DENY = ["mkfs", "shred"]', ["mkfs", "shred"]),
        ('DENY = frozenset({"mkfs", "shred"})', ["mkfs", "shred"]),
        ('DENY: tuple[str, ...] = (r"\\bmkfs", "push to the main")', ["mkfs", "push-to-the-main"]),
        ('DENY = {"mkfs": "formats the whole disk", "rm -rf": "deletes a whole tree"}', ["mkfs", "rm-rf"]),
        ('DENY = {"disk": r"\\bmkfs", "tree": r"rm\\s+-rf"}', ["disk", "tree"]),
        ('DENY = [(r"\\bmkfs", "formats a disk"), (r"\\bshred", "wipes a file")]', ["mkfs", "shred"]),
        ('DENY = [("no-mkfs", r"\\bmkfs"), ("no-shred", r"\\bshred")]', ["no-mkfs", "no-shred"]),
        ('DENY = [{"id": "a", "pattern": "x", "tags": ["t"]}, {"name": "b", "pattern": "y"}]', ["a", "b"]),
        ('DENY = [Rule(name="a", pattern="x"), Rule("b-c", re.compile("y"))]', ["a", "b-c"]),
        ('DENY = [re.compile(p) for p in ("mkfs", "shred")]', ["mkfs", "shred"]),
        (
            'DENY = ["mkfs"] + ["shred"]\nDENY += ["dd"]\nDENY.append("wipefs")',
            ["mkfs", "shred", "dd", "wipefs"],
        ),
        ('DENY = "mkfs shred".split()', ["mkfs", "shred"]),
        ('DENY = {"git": ["push -f", "clean"], "disk": ["mkfs"]}', ["push-f", "clean", "mkfs"]),
        ('DENY = ["mkfs", "mkfs", "mkfs"]', ["mkfs", "mkfs~2", "mkfs~3"]),
    ],
)
def test_each_member_of_a_collection_is_one_rule(source, expected):
    assert ids("h.py", source + USE) == expected


def test_branches_constants_and_local_lists_are_rules_and_what_holds_them_is_not():
    source = """
    PIPE = re.compile(r"curl.*sh")
    def is_bomb(command):
        return ":(){" in command
    def check(tool, command):
        local = ["mkfs"]
        if tool == "WebFetch":
            deny("no web")
        if tool != "Bash":
            return
        if "git" in command:
            if "--force" in command:
                deny("force")
            elif command.endswith("--hard"):
                ask("hard")
        for word in local:
            if word in command:
                deny(word)
        if PIPE.search(command) or is_bomb(command):
            deny("bad")
        found = re.search("DROP TABLE", command)
        if found:
            deny("sql")
        match command.split():
            case ["shutdown", *_]:
                deny("off")
            case _:
                pass
    """
    assert ids("h.py", source) == [
        "PIPE",
        "is_bomb",
        "mkfs",
        "webfetch",
        "force",
        "hard",
        "drop-table",
        "shutdown",
    ]


def test_plumbing_is_not_a_rule():
    source = """
    __all__ = ["main"]
    GIT = ["git", "rev-parse", "HEAD"]
    LEVELS = {"low": 1, "high": 2}
    FILE_TOOLS = {"Read", "Write"}
    LOG_FORMAT = "%(asctime)s [%(name)s]"
    def main():
        data = json.load(sys.stdin)
        branch = subprocess.run(["git", "branch"], capture_output=True)
        if subprocess.run(GIT).returncode:
            sys.exit(0)
        if "--debug" in sys.argv or os.environ.get("SKIP") == "1":
            return
        if data["tool_name"] not in FILE_TOOLS or data["hook_event_name"] != "PreToolUse":
            sys.exit(0)
        for line in open("x"):
            if line.startswith("#"):
                continue
        if "curl" in data["command"]:
            logging.info("saw curl")
        reply = {"hookSpecificOutput": {"permissionDecision": "deny", "permissionDecisionReason": "why"}}
        if decision == "deny":
            print(json.dumps(reply))
    if __name__ == "__main__":
        main()
    """
    assert ids("h.py", source) == []


@pytest.mark.parametrize(
    ("source", "removed", "expected"),
    [
        ('DENY = ["a1", "b2", "c3"]', ["b2"], 'DENY = ["a1", "c3"]'),
        ('DENY = [\n    "a1",\n    "b2",  # why\n]', ["a1"], 'DENY = [\n    "b2",  # why\n]'),
        ('DENY = [\n    "a1",\n    "b2",  # why\n]', ["b2"], 'DENY = [\n    "a1",\n      # why\n]'),
        ('DENY = ("a1", "b2")', ["a1"], 'DENY = ("b2",)'),
        ('DENY = {"a1"}', ["a1"], f'DENY = {{"{NEVER}"}}'),
        ('DENY = ["a1", "b2"]', ["a1", "b2"], f'DENY = ["{NEVER}", ]'),
        ('DENY = ["a1", "b2"]\nWHY = DENY[1]', ["a1"], f'DENY = ["{NEVER}", "b2"]\nWHY = DENY[1]'),
        ('DENY = re.compile(rb"a\\s", re.I)', ["DENY"], f'DENY = re.compile(b"{NEVER}", re.I)'),
    ],
)
def test_removal_changes_only_the_rule(source, removed, expected):
    assert without("h.py", source + USE, *removed) == expected + USE


def test_a_removed_branch_leaves_its_elif_and_else_to_run():
    source = 'if "a1" in c:\n    exit(2)\nelif "b2" in c:\n    exit(2)\nelse:\n    exit(0)\n'
    assert without("h.py", source, "a1") == source.replace('"a1" in c', "False")


def test_a_test_that_passes_what_does_not_match_is_made_to_pass_everything():
    source = 'if "mkfs" not in c:\n    sys.exit(0)\nsys.exit(2)\n'
    assert without("h.py", source, "mkfs") == source.replace('"mkfs" not in c', "True")
    assert ids("h.py", source.replace("sys.exit(2)", 'if "/dev" in c:\n    sys.exit(2)')) == ["dev"]


def test_a_condition_that_mixes_its_own_test_with_a_list_gives_spans_that_do_not_overlap():
    source = 'if "curl" in c and not c.endswith((".txt", ".md")):\n    sys.exit(2)\n'
    assert [rule.text for rule in read("h.py", source).rules] == ['"curl" in c', '".txt"', '".md"']
    assert directions("h.py", source) == {"curl": "flag", "txt": "allow", "md": "allow"}


def test_direction_follows_use_and_is_unclear_where_the_name_disagrees():
    source = """
    A = ["a1"]
    B = ["b2"]
    BLOCKED = ["c3"]
    D = [("d4", True), ("e5", False)]
    E = [("x9", "y9")]
    def fine(c):
        return any(p in c for p in B)
    for old, new in E:
        c = c.replace(old, new)
    if fine(c) or any(p in c for p in BLOCKED):
        sys.exit(0)
    for p, bad in D:
        if p in c:
            sys.exit(2 if bad else 0)
    if any(p in c for p in A):
        sys.exit(2)
    """
    assert directions("h.py", source) == {
        "a1": "flag",
        "b2": "allow",
        "c3": "unclear",
        "d4": "unclear",
        "e5": "unclear",
        "x9": "rewrite",
    }


def test_an_id_survives_edits_to_other_rules_and_moves():
    before = ids("h.py", 'DENY = ["mkfs", "shred"]' + USE)
    after = ids("h.py", '# new\nDENY = ["shred", "dd", "mkfs"]' + USE)
    assert set(before) < set(after)


def denied_if(condition, before=""):
    return f"{before}\nif {condition}:\n    sys.exit(2)\n"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (denied_if('cmd.split()[0] == "dd"', 'cmd = data.get("tool_input", {}).get("command", "")'), ["dd"]),
        (denied_if('all(w in cmd for w in ["rm", "-rf"])'), ["rm-rf"]),
        (denied_if("all(w in cmd for w in WORDS)", 'WORDS = ["rm", "-rf"]'), ["rm-rf"]),
        (denied_if('re.search(START + r"sudo", cmd)', 'START = r"(?:^|;)\\s*"'), ["start-sudo"]),
        (
            'GIT = r"git\\s+"\nDENY = [GIT + "gc", f"{GIT}rm", "git " + "mv"]' + USE,
            ["git-gc", "git-rm", "git-mv"],
        ),
        (denied_if('re.search(A + "|" + B, cmd)', 'A = r"rm\\s"\nB = r"dd\\s"'), ["A", "B"]),
        (
            'BLOCKED_ARGS = ["--force"]\nDANGEROUS_OPTIONS = ["--hard"]\nDENY_ALL = ["dd"]',
            ["force", "hard", "dd"],
        ),
        (denied_if("any(a in cmd for a in PUSH_ARGS)", 'PUSH_ARGS = ["--force"]'), ["force"]),
        (denied_if("any(op in cmd for op in SHELL_OPERATORS)", 'SHELL_OPERATORS = [";"]'), ["semicolon"]),
        (denied_if('argv[0] == "dd"', "argv = shlex.split(cmd)"), ["dd"]),
        (denied_if('action in ("drop", "wipe")', 'action = tool_input.get("action")'), ["drop", "wipe"]),
        (denied_if('file_type == ".pem"', "file_type = Path(file_path).suffix"), ["pem"]),
        ('DENY = "mkfs", "shred"' + USE, ["mkfs", "shred"]),
        ('DENY = dict(disk=r"\\bmkfs", tree=r"rm\\s")' + USE, ["disk", "tree"]),
        ('def f(c):\n    return "deny" if "dd" in c else "ask" if "curl" in c else "allow"', ["dd", "curl"]),
        ('sys.exit(2 if "dd" in c else 0)', ["dd"]),
        (denied_if("len(command) > MAX_LEN", "MAX_LEN = 4000"), ["len-command-max"]),
        (denied_if("not path.is_relative_to(ROOT)"), ["not-path-is-relative-to-root"]),
        (denied_if('command == "yes"'), ["yes"]),
        (denied_if("branch == TRUNK", 'TRUNK = "main"'), ["main"]),
        (denied_if('tool in ("WebFetch", "browse")'), ["webfetch", "browse"]),
        (
            'class Disk:\n    name = "no-disk"\n    pattern = r"\\bdd"\nclass Tree:\n    pattern = r"rm\\s"',
            ["no-disk", "Tree"],
        ),
        (
            'DENY = {"DROP": "drops the whole table", "rm -rf": "deletes a whole tree"}' + USE,
            ["drop", "rm-rf"],
        ),
    ],
)
def test_less_usual_shapes(source, expected):
    assert ids("h.py", source) == expected


@pytest.mark.parametrize(
    "source",
    [
        'if tool not in ("Bash", "shell"):\n    sys.exit(0)',
        'if tool_name not in ("shell", "exec"):\n    sys.exit(0)',
        'TOOLS = ("Bash", "shell")\nif tool not in TOOLS:\n    sys.exit(0)',
        'def main(argv):\n    if argv[1] == "check":\n        sys.exit(2)',
        'def kind(c):\n    return lookup(c)\naction = kind(command)\nif action == "wipe":\n    sys.exit(2)',
        'a, b = "mkfs", "shred"',
        "for root in load():\n    if path.startswith(root):\n        sys.exit(2)",
        "def shorten(p):\n    if p.startswith(ROOT):\n        return p[len(ROOT) :]\n    return p",
        'why = "a long one" if "dd" in c else "a short one"',
        "for p in load():\n    if re.search(p, c) or c.startswith(p):\n        sys.exit(2)",
        'OPERATORS = [";", "&&"]\nfor t in tokens:\n    if t in OPERATORS:\n        part = []',
    ],
)
def test_more_plumbing(source):
    assert ids("h.py", source) == []


def test_branches_that_add_to_findings_are_rules_and_their_messages_are_not():
    source = """
    DENY = ["mkfs"]
    def scan(c):
        issues = [word for word in DENY if word in c]
        if "dd" in c:
            issues.append("writes to a disk")
        if "shred" in c:
            issues += ["wipes a file"]
        if "halt" in c:
            issues.extend(["off"])
        return issues
    def other(c):
        issues = c.split()
        if "sudo" in issues:
            sys.exit(2)
    if scan(command):
        sys.exit(2)
    """
    assert ids("h.py", source) == ["mkfs", "dd", "shred", "halt", "sudo"]


def test_a_list_of_which_nothing_may_match_keeps_its_members_and_their_direction():
    source = 'if all(w not in c for w in ["dd", "rm"]):\n    sys.exit(0)\nsys.exit(2)'
    assert directions("h.py", source) == {"dd": "flag", "rm": "flag"}


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (denied_if('"rm" in c and "-rf" in c and "build" not in c'), {"rm-rf": "flag", "build": "allow"}),
        ('if "build" not in c:\n    if "rm" in c:\n        exit(2)', {"build": "unclear", "rm": "flag"}),
        (
            'for p in load():\n    if re.search(p, c) and "build" not in c:\n        exit(2)',
            {"build": "allow"},
        ),
        ('if c.startswith("git") and "build" not in c:\n    exit(0)', {"git": "allow", "build": "flag"}),
        (
            'for p in ["rm"]:\n    if p in c and "build" not in c:\n        exit(2)',
            {"rm": "flag", "build": "allow"},
        ),
    ],
)
def test_an_exception_within_a_condition_is_a_rule_of_its_own(source, expected):
    assert directions("h.py", source) == expected
    assert without("h.py", source, "build") == source.lstrip("\n").replace('"build" not in c', "True")


@pytest.mark.parametrize(
    ("source", "removed", "expected"),
    [
        ('DENY = "a1", "b2"', ["b2"], ("a1",)),
        ('DENY = "a1", "b2"', ["a1"], ("b2",)),
        ('DENY = "a1", \\\n  "b2"\nX = 1', ["b2"], ("a1", NEVER)),
        ('DENY = dict(a=r"x\\s", b=r"y\\s")', ["a"], {"b": "y\\s"}),
    ],
)
def test_less_usual_collections_stay_what_they_are(source, removed, expected):
    names = {}
    exec(without("h.py", source, *removed), names)
    assert names["DENY"] == expected
