"""Random rules, settings and commands. Every program that a command names is a stub or a shell builtin."""

import json
from random import Random

PROGRAMS = ["foo", "bar", "baz", "git", "npm", "rm"]
WORDS = ["a", "b", "push", "-f", "-rf", "--force", "--", "1", "a=b", "a b", "*"]
ODD_WORDS = [
    *('"a"', "'b'", 'pu"sh"', "p'us'h", '""', '"a b"', "'$x'", '"a\\n"', '"a\\"b"', '"a\nb"', '"a && b"'),
    *("*.txt", "a?", "[ab]", "{a,b}", "{}", "~", "a~1", "a^", "a#b", "=a", "a\\ b", "\\a", "é", "a!", "a,b"),
    *("$HOME", '"$HOME"', "${x}", "$(baz)", "`baz`", "$'a'", "$((1))", "-1", "0x1", "a@b", "%", "-r", "'-f'"),
]
WRAPPERS = ["sudo", "env", "env A=1", "env -i", "timeout 5", "xargs", "A=1", "time", "!", "command"]
FORMS = [
    *(
        "{} > /dev/null",
        "{} 2>&1",
        "{} < /dev/null",
        "{} <<'E'\nx\nE",
        "{} <<< x",
        "{} # note",
        "{};",
        "{}\n",
    ),
    *(
        "({})",
        "{{ {}; }}",
        "if true; then {}; fi",
        "for x in 1; do {}; done",
        "echo $({})",
        " {} ",
        "{} & wait",
    ),
    *("cd . && {}", "true; {}", "{} \\\n a", "\n{}", "export A=1; {}", "{} |& foo", "{}\t-f"),
]
JOINS = [" && ", " || ", "; ", " | ", "\n", "&&", ";"]
SETTINGS = [
    *[""] * 8,
    'approval_policy = "never"',
    'approval_policy = "on-failure"',
    'sandbox_mode = "danger-full-access"',
    'sandbox_mode = "workspace-write"',
    'default_permissions = ":read-only"',
    'default_permissions = ":danger-full-access"',
    "allow_login_shell = false",
    "approval_policy = {granular = {sandbox_approval = true, rules = true}}",
    "approval_policy = {granular = {sandbox_approval = true, rules = false, mcp_elicitations = true}}",
    "approval_policy = {granular = {sandbox_approval = false, rules = true, mcp_elicitations = true}}",
]
FAULTS = [
    *(
        'prefix_rule(["foo"], decision="deny")',
        'prefix_rule(["foo" "a"])',
        "prefix_rule([])",
        "prefix_rule([",
    ),
    *(
        'prefix_rule("foo")',
        'prefix_rule(["foo"], match=["bar"])',
        'prefix_rule(["foo"], not_match=["foo a"])',
    ),
    *('prefix_rule(\n\t["foo"])', 'prefix_rule(["foo"], why="x")', "prefix_rule([foo])", "import os"),
]


class Cases:
    def __init__(self, random: Random, stubs: str) -> None:
        self.random, self.stubs = random, stubs
        self.prefixes: list[list[str]] = [["foo"]]

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def rules(self) -> str:
        statements = [self._statement(number) for number in range(self.random.randint(2, 7))]
        if self.chance(0.3):
            name = self.random.choice(PROGRAMS)
            paths = [f"{self.random.choice([self.stubs, '/nowhere'])}/{name}"]
            statements.append(f"host_executable(name={name!r}, paths={paths!r})")
        if self.chance(0.04):
            statements.append(self.random.choice(FAULTS))
        return "\n".join(statements) + "\n"

    def _statement(self, number: int) -> str:
        pick = self.random.choice
        words = [pick([*PROGRAMS * 3, "bash", "sudo", "env", f"{self.stubs}/foo"])]
        words += self.random.choices(WORDS, k=pick([0, 0, 1, 1, 2]))
        self.prefixes.append(words)
        pattern = [[word, pick(WORDS + PROGRAMS)] if self.chance(0.2) else word for word in words]
        decision = pick(["allow", "allow", "prompt", "forbidden"])
        return pick(
            [
                *[f"prefix_rule(pattern={json.dumps(pattern)}, decision={json.dumps(decision)})"] * 4,
                f"prefix_rule({pattern!r})  # allowed",
                f"prefix_rule(\n  {pattern!r},\n  {decision!r}, match=[{words!r}], justification='x',\n)",
                f"P = {pattern[:1]!r}\nprefix_rule(P + {pattern[1:]!r}, {decision!r})",
                f"for w in ['a', 'b']:\n  if w != 'b':\n    prefix_rule({pattern!r} + [w], {decision!r})",
                f"def f{number}(p, d={decision!r}):\n    prefix_rule(p, decision=d)\nf{number}({pattern!r})",
                f"[prefix_rule(c.split(' '), {decision!r}) for c in [{' '.join(words)!r}]]",
            ]
        )

    def call(self) -> dict:
        script = self._command()
        while self.chance(0.3):
            script += self.random.choice(JOINS) + self._command()
        if self.chance(0.2):
            script = self.random.choice(FORMS).format(script)
        call: dict = {"cmd": script}
        if self.chance(0.06):
            call |= {"sandbox_permissions": "require_escalated", "justification": "x"}
        return call | {"login": False} if self.chance(0.05) else call

    def _command(self) -> str:
        pick = self.random.choice
        program, *words = pick(self.prefixes) if self.chance(0.75) else [pick(PROGRAMS)]
        words = words[: -1 if self.chance(0.15) else None] + self.random.choices(WORDS, k=pick([0, 0, 1, 2]))
        words = [f"'{word}'" if word in ("a b", "*") and self.chance(0.7) else word for word in words]
        if self.chance(0.2):
            words.insert(self.random.randint(0, len(words)), pick(ODD_WORDS))
        if "/" not in program and self.chance(0.2):
            forms = [f"{self.stubs}/{{}}", f"{self.stubs}/../bin/{{}}", "../bin/{}", '"{}"', "\\{}", "{}''"]
            program = pick(forms).format(program)
        command = " ".join([program, *words])
        if self.chance(0.04) and "'" not in command:
            return pick(["bash -c '{}'", "sh -lc '{}'", "trap '{}' EXIT"]).format(command)
        return f"{pick(WRAPPERS)} {command}" if self.chance(0.12) else command
