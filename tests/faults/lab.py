"""A project to inject faults into, and the one check of what must hold after each."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from unittest.mock import patch

import scanner_engine
from in_process import InProcess
from projects import DENY_LOOP, READ_COMMAND, Run
from replay.logs import claude, write
from waiting import until

COMMANDS = {
    "bench": "bench --min-recall 50",
    "ablate": "ablate --gate --max-unmeasured 99",
    "parts": "ablate --parts",
    "since": "ablate --since HEAD",
    "shard": "ablate --shard 1/1",
    "merge": "merge --gate --max-unmeasured 99",
    "suggest": "cases suggest",
    "replay": "cases replay log.jsonl",
    "prune": "prune --include redundant",
    "gate": "gate",
    "record": "gate --record",
    "demo": "demo",
}
KINDS = ("hook", "command", "patterns", "scanner")
_EFFORT = ("trials", "cached", "engine_runs", "checksum", "seconds")
_OWN = (".rulerent", ".git")
_WRITES = {"record": {"rulerent.lock"}, "suggest": {"suggested-cases.jsonl"}}
_CLEAN = {}
# The disk's content is carried in and out, since the mount ends with its namespace.
_ON_A_SMALL_DISK = """
disk=$1 stash=$2; shift 2
mv "$disk" "$stash" && mkdir "$disk" && mount -t tmpfs -o size=8m small "$disk" || exit 99
cp -a "$stash/." "$disk" && rm -rf "$stash"
"$@"; status=$?
rm -f "$disk/filler"; cp -a "$disk" "$stash"; umount -l "$disk"; rmdir "$disk"; mv "$stash" "$disk"
exit $status
"""


def running(pids):
    listed = ["ps", "-o", "pid=", "-o", "stat=", "-p", ",".join(map(str, pids))]
    rows = subprocess.run(listed, capture_output=True, text=True).stdout.splitlines() if pids else []
    return [int(pid) for pid, state in map(str.split, rows) if not state.startswith("Z")]


@cache
def can_mount():
    attempt = ["unshare", "-rm", "mount", "-t", "tmpfs", "small", tempfile.gettempdir()]
    return bool(shutil.which("unshare")) and not subprocess.run(attempt, capture_output=True).returncode


class Lab(InProcess):
    """`extra` is code for the hook or the command, in which OUTSIDE is a folder of the test's."""

    def __init__(self, folder, command, kinds=("hook",), extra="", **keys):
        super().__init__(folder / "my project")
        self.name, self.words = command, [*shlex.split(COMMANDS[command]), "--json"]
        self._recipe = command, tuple(kinds)
        self.scratch, self.outside = folder / "scratch", folder / "outside"
        for made in (self.scratch, self.outside):
            made.mkdir()
        self.pids, self.steps_taken = [], []
        for kind in kinds:
            getattr(self, f"_{kind}")(extra.replace("OUTSIDE", str(self.outside)), keys)
        self.cases(flag=["kilo", "lima"], ok=["ls"])
        self._prepare()
        self.before = self.files()

    def _hook(self, extra, keys):
        self.write(
            "guard.py", f"{READ_COMMAND}DENY = ['kilo|oscar', 'lima', 'lim', 'mike']\n{extra}\n{DENY_LOOP}"
        )
        self.policy("hook", files=["guard.py"], run="python3 -S guard.py", only=["DENY"], **keys)

    def _command(self, extra, keys):
        loop = 'for word in "${DENY[@]}"; do [[ $text =~ $word ]] && echo no; done\nexit 0\n'
        self.write("guard.sh", f"text=$(cat)\nDENY=(\n'kilo'\n'lima'\n'mike'\n)\n{extra}\n{loop}")
        self.policy("command", kind="command", files=["guard.sh"], run="bash guard.sh", only=["DENY"], **keys)

    def _patterns(self, _, keys):
        self.write("deny.txt", "kilo|oscar\nlima\nlim\nmike\n")
        self.policy("patterns", kind="patterns", files=["deny.txt"], **keys)

    def _scanner(self, _, keys):
        shutil.copy(scanner_engine.__file__, self.root / "engine.py")
        rules = [{"id": word, "regex": word} for word in ("kilo", "lima", "mike")]
        self.write("rules.json", json.dumps({"rules": rules}, indent=1))
        run = "python3 -S engine.py {config} {cases} {report}"
        self.policy("scanner", kind="scanner", files=["rules.json"], run=run, **keys)

    def _prepare(self):
        self._git("init", "-q")
        if self.name == "replay":
            write(self.root / "log.jsonl", *(claude(self.root, call) for call in ("kilo", "ls")))
        if self.name == "since":
            self.cases(flag=["kilo"], ok=["ls"])
            self._git("add", ".")
            self._git("-c", "user.name=a", "-c", "user.email=a@example.invalid", "commit", "-qm", "start")
            self.cases(flag=["kilo", "lima"], ok=["ls"])
        if earlier := {"gate": "record", "merge": "shard"}.get(self.name):
            assert self.run(*shlex.split(COMMANDS[earlier])).status == 0
            for store in self.root.glob(".rulerent/trials.*"):
                store.unlink()

    def _git(self, *words):
        dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), "2020-01-01T00:00:00Z")
        subprocess.run(["git", *words], cwd=self.root, env=os.environ | dates, check=True)

    def files(self):
        """The user's."""
        found = {path.relative_to(self.root): content for path, content in self.snapshot().items()}
        return {str(path): content for path, content in found.items() if path.parts[0] not in _OWN}

    def run(self, *arguments):
        with patch.object(tempfile, "tempdir", str(self.scratch)):
            return super().run(*(arguments or self.words))

    def faulted(self, *steps, disk=None, meanwhile=None, stdout=subprocess.PIPE):
        """Runs the command in a process of its own. See saboteur.py for `steps`.

        `disk` is a folder to put on a small disk. `meanwhile` is given the process.
        """
        reader, writer = os.pipe()
        plan = json.dumps({"steps": steps, "notes": writer})
        argv = [sys.executable, "-P", Path(__file__).with_name("saboteur.py"), plan, *self.words]
        if disk and can_mount():
            argv = ["unshare", "-rm", "sh", "-c", _ON_A_SMALL_DISK, "sh", disk, self.outside / "stash", *argv]
        with ThreadPoolExecutor() as pool, open(reader) as notes:  # noqa: PTH123
            process = subprocess.Popen(
                [*argv, "-C", self.root],
                env=os.environ | {"TMPDIR": str(self.scratch), "RULERENT_TRACEBACK": ""},
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=subprocess.PIPE,
                text=True,
                pass_fds=[writer],
            )
            os.close(writer)
            noted, printed = pool.submit(self._take_notes, notes), pool.submit(process.communicate)
            try:
                if meanwhile:
                    meanwhile(process)
                out, errors = printed.result(300)
            finally:
                process.kill()
            noted.result()
        assert "Traceback (most" not in errors and "[internal-error]" not in errors, errors
        return Run(process.returncode, out or "", errors)

    def _take_notes(self, notes):
        for kind, _, rest in (line.partition(" ") for line in notes):
            self.pids.append(int(rest)) if kind == "pid" else self.steps_taken.append(rest)

    def programs(self):
        """All that rulerent has started, and those that have written their ids into OUTSIDE/pids."""
        noted = self.outside / "pids"
        return [*self.pids, *map(int, noted.read_text().split() if noted.exists() else ())]

    def result(self, run):
        """Without what it cost, and without warnings, which may tell of the fault."""
        text = run.stdout.replace(str(self.root), "")
        return run.status, json.loads(
            text, object_hook=lambda one: {key: one[key] for key in one.keys() - {*_EFFORT, "warnings"}}
        )

    def clean(self):
        """The result and the user's files after a run without a fault, in a project of its own."""
        if self._recipe not in _CLEAN:
            twin = Lab(self.outside / "twin", *self._recipe)
            run = twin.run()
            assert run.status == 0, run.stdout + run.stderr
            _CLEAN[self._recipe] = twin.result(run), dict(twin.files().items() - twin.before.items())
        result, written = _CLEAN[self._recipe]
        assert written.keys() == _WRITES.get(self.name, set())
        return result, self.before | written

    def check(self, run, *, killed=False):
        """What must hold after any fault. Only a run that was `killed` may leave work for the next one."""
        result, files = self.clean()
        is_right = run.status == 0 and self.result(run) == result
        assert is_right or run.status not in (0, 1), run.stdout + run.stderr
        left = {
            name: content for name, content in self.files().items() if not killed or "-partial-" not in name
        }
        assert left in (self.before, files)
        if not killed:
            assert (running(self.programs()), list(self.scratch.iterdir())) == ([], [])
        was_recorded = left != self.before
        again = self.run()
        assert again.status == 0 if was_recorded else self.result(again) == result, (
            again.stdout + again.stderr
        )
        assert self.files() == files
        assert not [*self.scratch.iterdir(), *self.root.rglob("*-partial-*")]
        until(lambda: not running(self.programs()))
