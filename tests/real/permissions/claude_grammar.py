"""Random settings and calls. Rules are derived from the calls, so that most of them nearly match."""

import random

from real.permissions.claude_stage import Setup

Call = tuple[str, dict]


def words(text: str) -> list[str]:
    return text.split()


def choices(text: str) -> list[str]:
    """Separated by `|` or by a line break."""
    return [choice for line in text.strip().splitlines() for choice in line.strip().split("|")]


FILES = words("""
    a.txt b.md .env .env.local sub/b.txt sub/.env src/m.py src/deep/k1.txt sub/src/m.py secrets/key.pem to-env
    ./a.txt src sub secrets {root}/project/a.txt {root}/outside/o.txt {root}/outside/.env {root}/home/h.txt
    to-outside/o.txt ../outside/o.txt ~/notes/n.md
""")
FOLDERS = words(
    ". . sub src src/deep secrets {root}/outside {root}/home/notes .claude .git .github to-outside"
)
PATH_RULES = words("""
    .env ./.env /.env .env* .env.* *.txt *.py **/*.py *.{md,txt} src src/ src/* src/** ./src/** /src/** sub/**
    **/src/** src/deep/** src/**/*.txt secrets/** k?.txt k[0-9].txt n* A.TXT ** * !m.py !.env.local !sub/b.txt
    /{root}/outside/** {root}/outside/** /{root}/project/src/** //**/.env ~/** ~/notes/** ~/*.txt $HOME/**
    ../outside/** sub/*.txt /sub .github/** .claude/** to-outside/** secrets/ **/* */b.txt
""")
STUBS = choices("foo|foo|bar|baz|npm run|npm|git push|git commit|git add|make|python3|./run.sh|docker run")
ARGUMENTS = [
    *words("a a b test test:unit build -f --force -x=1 origin main a.txt src/m.py *.txt HEAD~1 a=b é 1"),
    *('"a"', "'a b'", '"a b"', '"a && b"', "'$x'", '"x;y"', "''", '"it\'s"', "'{\"k\":1}'", "a\\;b"),
]
ODD_ARGUMENTS = [
    *("$X", '"$X"', '"a $X"', "${X}", "$HOME", '"$HOME/a"', "~/a", "{a,b}", "$((1+1))", "$'a'", "a\\ b"),
    *('"a\nb"', "-m \"$(cat <<'EOF'\nsome text\nEOF\n)\"", '"open', "\\\n a", "$?", '"a\n# b"', "$PWD"),
]
READERS = choices("""
    cat|cat -n|head|head -n 3|tail -5|wc -l|ls|ls -la|grep x|grep -rn x|grep -i -e x|grep -A 2 x|rg x|rg -n x
    sort|sort -u|cut -f 1|stat|du -sh|diff a.txt|jq .|sed -n 1,2p|find|file|awk 1|git diff|git log|uniq|tree
    basename|test -f|md5sum|nl|echo|git diff --stat --|git blame|fold|grep --color=never -c x
""")
PLAIN = choices("""
    ls|pwd|echo a|echo "a b"|true|date|whoami|git status|git status -s|git log --oneline -3|git diff
    git branch|git branch x|git show HEAD|git stash|which foo|sleep 1|node --version|env|printf x|head -1
    wc -l|sort|tr a b|grep -v x|uniq -c|find . -name "*.py"|find . -type f -delete|find . -exec foo {} \\;
    docker ps|ps aux|export X=1|X=1|[ -f a.txt ]|command -v foo|source a.txt|git -C sub status
    git rev-parse HEAD|sed s/a/b/|set -e
""")
WRITERS = choices("""
    touch|mkdir|mkdir -p|rm|rm -rf|cp a.txt|mv a.txt|tee|tee -a|sed -i s/a/b/|chmod +x|cp -r sub
""")
WRAPPERS = choices("""
    timeout 5|time|nice -n 5|nohup|stdbuf -oL|command|env|env X=1|sudo|sudo -u x|xargs|xargs -n1|exec|watch
    eval|npx|X=1|CI=1|NODE_ENV=test|LANG=C|PYTHONPATH=src|!
""")
FRAMES = choices("""
    (%s)|{ %s; }|%s &|foo $(%s)|foo "$(%s)"|foo `%s`|echo "a $(%s)"|if true; then %s; fi|bash -c '%s'
    for i in a b; do %s; done|%s # note|%s;| %s|foo <(%s)|X=$(%s)|while foo; do %s; done
""")
HOSTS = words("ex.test api.ex.test a.b.ex.test EX.test ex.test:8080 notex.test ex.a.test other.test")
DOMAINS = words(
    "domain:ex.test domain:*.ex.test domain:ex.* domain:* domain:*ex.test ex.test domain:ex.test/a"
)
MCP_TOOLS = words("mcp__srv__get_a mcp__srv__put_a mcp__my-db__get_a")
MCP_RULES = MCP_TOOLS + words("""
    mcp__srv mcp__srv__* mcp__srv__get_* mcp__* mcp__*__get_a mcp__sr mcp__my-db mcp__srv__put_a(*)
    mcp__srv__get_a(key:v*)
""")
WHOLE_TOOLS = words("Bash Bash Bash Bash(*) Read Edit Write Write(*) Edit(*) Read(*) bash Bash() W* Bash(:*)")


class Grammar:
    def __init__(self, seed: str) -> None:
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.commands: list[str] = []
        self.written = 0

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def batch(self, size: int) -> tuple[Setup, list[Call]]:
        self.commands = [self.simple_command() for _ in range(8)]
        has_servers = self.chance(0.15)
        calls = [self.call(has_servers) for _ in range(size)]
        self.commands += [fields["command"] for tool, fields in calls[:6] if tool == "Bash"]
        settings: dict = {}
        for _ in range(self.random.randint(3, 16)):
            scope = self.pick(["project", "project", "project", "local", "user", "flag"])
            name = self.pick(["allow", "allow", "allow", "allow", "ask", "deny", "deny"])
            block = settings.setdefault(scope, {"permissions": {}})["permissions"]
            block.setdefault(name, []).append(self.rule(name, has_servers))
        if self.chance(0.1):
            block["additionalDirectories"] = ["{root}/outside"]
        if self.chance(0.3):
            self.age(settings.setdefault("local", {"permissions": {}})["permissions"], calls)
        # Claude Code refuses bypassPermissions to root, which the stage's namespace makes of everyone.
        mode = self.random.choices(["default", "acceptEdits", "dontAsk", "plan"], [28, 8, 3, 1])[0]
        cwd = "project/sub" if self.chance(0.08) else "project"
        return Setup(settings, mode, self.chance(0.9), cwd, ["srv", "my-db"] * has_servers), calls

    def age(self, block: dict, calls: list[Call]) -> None:
        """As in a long-lived project: most programs are allowed, and a few lines are guarded as a whole."""
        block.setdefault("allow", []).extend(f"Bash({stub} *)" for stub in STUBS if self.chance(0.85))
        lines = [fields["command"] for tool, fields in calls if tool == "Bash"]
        long_ones = [line.split(" ") for line in lines if line.count(" ") > 2]
        for words in self.random.sample(long_ones, min(4, len(long_ones))):
            middle = self.pick(words[1:-1])
            forms = [" ".join(words), f"{words[0]} * {middle} *", f"* {middle} *", f"{words[0]} *{words[-1]}"]
            block.setdefault(self.pick(["deny", "deny", "ask"]), []).append(f"Bash({self.pick(forms)})")

    def conditions(self, size: int) -> tuple[list[str], list[Call]]:
        """Rules for the `if` of hooks, and calls to try them on."""
        _, calls = self.batch(size)
        return [self.rule("allow", has_servers=False) for _ in range(8)], calls

    def call(self, has_servers: bool) -> Call:
        if has_servers and self.chance(0.2):
            return self.pick(MCP_TOOLS), self.pick([{}, {"key": "value"}])
        if self.chance(0.7):
            return "Bash", {"command": self.line()}
        if self.chance(0.1):
            return "WebFetch", {"url": f"https://{self.pick(HOSTS)}/a", "prompt": "x"}
        if self.chance(0.5):
            return "Read", {"file_path": self.absolute(self.pick(FILES))}
        self.written += 1
        name = self.pick(["n%d.py", "n%d.txt", ".env.%d", "m%d.md"]) % self.written
        path = self.absolute(f"{self.pick(FOLDERS)}/{name}")
        if self.chance(0.5):
            return "Write", {"file_path": path, "content": "x"}
        return "Edit", {"file_path": path, "old_string": "", "new_string": "x"}

    def absolute(self, path: str) -> str:
        return path if path.startswith(("{root}", "~")) else f"{{root}}/project/{path}"

    def simple_command(self) -> str:
        kind = self.random.random()
        if kind < 0.55:
            return " ".join([self.pick(STUBS), *self.random.sample(ARGUMENTS, self.random.randint(0, 2))])
        if kind < 0.75:
            return f"{self.pick(READERS)} {self.pick([*FILES, 'a.txt', '*.txt', 'src/*'])}"
        if kind < 0.9:
            return self.pick(PLAIN)
        return f"{self.pick(WRITERS)} {self.pick([*FILES, 'new', 'new', '.git/x', '*.md'])}"

    def part(self) -> str:
        command = self.pick(self.commands) if self.chance(0.7) else self.simple_command()
        if self.chance(0.2):
            command += f" {self.pick(ARGUMENTS)}"
        if self.chance(0.05):
            command += f" {self.pick(ODD_ARGUMENTS)}"
        if self.chance(0.04):
            command = self.pick([command.replace(" ", "  ", 1), f"{{root}}/bin/{command}"])
        while self.chance(0.12):
            command = f"{self.pick(WRAPPERS)} {command}"
        if self.chance(0.12):
            target = self.pick([*FILES, "out.txt", "src/n.py"])
            command += self.pick([" 2>&1", " > /dev/null", " 2>/dev/null", f" > {target}", f" < {target}"])
        return command

    def line(self) -> str:
        line = self.part()
        while self.chance(0.25):
            line += self.pick([" && ", " && ", " | ", " | ", "; ", " || ", "\n"]) + self.part()
        if self.chance(0.07):
            line = f"cd {self.pick([*FOLDERS, '{root}/project'])}{self.pick([' && ', ' && ', '; '])}{line}"
        if self.chance(0.08):
            line = self.pick(FRAMES) % line
        return line + " <<'EOF'\nbar a\nEOF" if self.chance(0.02) else line

    def rule(self, list_name: str, has_servers: bool) -> str:
        if has_servers and self.chance(0.3):
            return self.pick(MCP_RULES)
        # No rule allows WebFetch, so nothing is ever fetched.
        if list_name != "allow" and self.chance(0.07):
            return f"WebFetch({self.pick(DOMAINS)})"
        if self.chance(0.07 if list_name == "allow" else 0.02):
            return self.pick(WHOLE_TOOLS)
        if self.chance(0.33):
            return f"{self.pick(['Read', 'Read', 'Edit', 'Edit', 'Edit', 'Write'])}({self.pick(PATH_RULES)})"
        return f"Bash({self.command_rule()})"

    def command_rule(self) -> str:
        command = self.pick(self.commands)
        parts = command.split(" ")
        start = " ".join(parts[: self.random.randint(1, min(len(parts), 3))])
        usual = [command, f"{start} *", f"{start}:*", f"{start}*", f"{parts[0]} *", f"{parts[0]}:*"]
        odd = [
            f"* {parts[-1]}",
            f"{parts[0]} * {parts[-1]}",
            f"*{parts[-1]}*",
            f"{parts[0]} * | *",
            f"{start} *:*",
        ]
        return self.pick(usual if self.chance(0.85) else [*odd, f"{self.pick(WRAPPERS)} *", "cd *"])
