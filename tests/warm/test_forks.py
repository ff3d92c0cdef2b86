"""A fork prints what a plain process prints, and ends as it does. Also once it has others' work to use."""

import os
import sys
from textwrap import dedent

import pytest
from copies import borrow

from rulerent.policies.warm.guest import spares
from rulerent.policies.warm.pool import Pool, Start
from rulerent.workspace.scratch import open_workspace

PYTHONS = os.environ.get("RULERENT_PYTHONS", sys.executable).split(os.pathsep)
HEAD = '"""A hook."""\nimport json, os, re, sys\n'
FILES = {"helper.py": b"WORDS = ['a']\n", "rules.yaml": b"a: &x [1]\nb: *x\n", "bad.yaml": b"a: [\n"}
SCRIPTS = {
    "its module": "print(__name__, __file__, __doc__, __spec__, sorted(globals()), sys.modules[__name__])",
    "its start": "print(sys.argv, sys.path, sys.flags, os.getcwd(), sorted(os.environ.items()))",
    "its modules": "print(sorted(sys.modules))",
    "its streams": "print([(one.encoding, one.seekable(), one.isatty()) for one in (sys.stdin, sys.stdout)])",
    "its first descriptor": "print(open('guard.py').fileno())",
    "its open descriptors": "print([one for one in range(200) if os.path.exists(f'/dev/fd/{one}')])",
    "its children": "try: os.wait()\nexcept ChildProcessError: print('none')",
    "stdin by descriptor": "print(len(open(0, 'rb').read()))",
    "stdin by name": "print(len(open('/dev/stdin').read()))",
    "stdin in a child": "import subprocess; subprocess.run(['wc', '-c'])",
    "state": "json.n = getattr(json, 'n', 0) + 1; print(json.n, os.path.exists('x')); open('x', 'w')",
    "a status": "print('unflushed', end=''); sys.exit(2)",
    "a large status": "sys.exit(258)",
    "a message": "sys.exit('blocked')",
    "os._exit": "print('lost'); os._exit(3)",
    "exec": "os.execvp('sh', ['sh', '-c', 'echo other; exit 4'])",
    "atexit": "import atexit; atexit.register(print, 'last'); print('first')",
    "atexit that sets the status": "import atexit; atexit.register(os._exit, 2)",
    "a finalizer": "class A:\n  def __del__(self): print('gone')\na = A(); a.me = a",
    "a generator": "def g():\n  try: yield\n  finally: print('closed')\na = g(); next(a)",
    "a buffer of its own": "out = open(1, 'w', closefd=False); out.write('late')",
    "another stdout": "import io; sys.stdout = io.TextIOWrapper(sys.stdout.buffer); print('wrapped')",
    "a closed stdout": "print('early'); sys.stdout.close()",
    "closed descriptors": "os.closerange(3, 250); print(re.search('closed+', 'closed'))",
    "a thread": "import threading; threading.Timer(0.01, print, ['late']).start()",
    "a fork": "pid = os.fork()\nif pid: os.waitpid(pid, 0)\nprint(bool(pid))",
    "an exception": "def f(): raise KeyError('k')\nf()",
    "a chained exception": "try: json.loads('')\nexcept ValueError: 1 / 0",
    "an excepthook": "sys.excepthook = lambda *_: sys.exit(0)\n1 / 0",
    "a syntax error": "x = = 1",
    "a warning from the compiler": "print(1 is 1)",
    "a warning from a regex": "print(re.search('[[:space:]]', 'a'))",
    "a bad regex": "try: re.compile('(')\nexcept re.error as error: print(error)",
    "regex flags": "print(re.search('a', 'A'), re.search('a', 'A', re.I), re.search(b'a', b'a'))",
    "the order of a set": f"for word in {set(map(str, range(40)))}: print(word)",
    "its own module": "import helper; helper.WORDS.append('b'); print(helper.WORDS, helper.__file__)",
    "a new module": "open('new.py', 'w').write('print(1)'); import new",
    "much output": "sys.stdout.write('a' * 300000); sys.stderr.write('b' * 300000)",
}
YAML_SCRIPTS = {
    "a result that is changed": "d = yaml.safe_load(open('rules.yaml')); d['a'].append(2); print(d)",
    "a date": "print(repr(yaml.safe_load('a: 2020-01-01')))",
    "an error": "try: yaml.safe_load(open('bad.yaml'))\nexcept yaml.YAMLError as error: print(error)",
    "a file that was begun": "f = open('bad.yaml'); f.readline(); print(yaml.safe_load(f))",
    "a resolver that takes the place of another": """
        print(yaml.safe_load('a: yes'))
        resolvers = yaml.SafeLoader.yaml_implicit_resolvers['y']
        resolvers[0] = ('tag:yaml.org,2002:str', resolvers[0][1])
        print(yaml.safe_load('a: yes'))
        """,
    "a constructor": """
        print(yaml.safe_load('a: 1'))
        yaml.SafeLoader.add_constructor('tag:yaml.org,2002:int', lambda *_: os.getcwd())
        print(yaml.safe_load('a: 1'))
        """,
}


class Both:
    def __init__(self, workspace, copy, python, head):
        self._runner, self._copy, self._head = workspace.runner, copy, head
        env = workspace.environment | {"HOME": str(copy.home)}
        self._start = Start(("/bin/sh", "-c", f"'{python}' guard.py 'an argument'"), env)
        files = {**FILES, "guard.py": head.encode()}
        [self._server] = Pool(self._runner, files, 20).servers(copy, [self._start], files)

    def place(self, body):
        self._copy.reset(thorough=True)
        self._copy.place({**FILES, "guard.py": (self._head + dedent(body) + "\n").encode()})

    def plain(self, body, timeout=20):
        self.place(body)
        return self._runner.run(self._start.argv, b"x" * 100_000, self._copy.root, self._start.env, timeout)

    def warm(self, body, timeout=20):
        self.place(body)
        return self._server.run(b"x" * 100_000, self._copy.root, {}, timeout)


def opened(folder, python, head):
    for name in (*FILES, "guard.py"):
        (folder / name).touch()
    with open_workspace(folder, [*FILES, "guard.py"]) as workspace, borrow(workspace, thorough=True) as copy:
        try:
            yield Both(workspace, copy, python, head)
        finally:
            workspace.runner.stop()


@pytest.fixture(scope="module", params=PYTHONS)
def both(tmp_path_factory, request):
    yield from opened(tmp_path_factory.mktemp("hook"), request.param, HEAD)


@pytest.fixture(scope="module")
def with_yaml(tmp_path_factory):
    yield from opened(tmp_path_factory.mktemp("hook"), sys.executable, HEAD + "import yaml\n")


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_fork_is_like_a_plain_process(both, name):
    assert [both.warm(SCRIPTS[name]) for _ in range(4)] == [both.plain(SCRIPTS[name])] * 4


@pytest.mark.parametrize("name", YAML_SCRIPTS)
def test_yaml_is_read_as_in_a_plain_process(with_yaml, name):
    plain = with_yaml.plain(YAML_SCRIPTS[name])
    assert plain.status == 0
    assert [with_yaml.warm(YAML_SCRIPTS[name]) for _ in range(3)] == [plain] * 3


def test_the_work_of_earlier_forks_is_spared(with_yaml):
    body = """
        calls = set()
        sys.setprofile(lambda frame, event, _: calls.add(frame.f_code.co_name))
        re.search('spared+', ''), yaml.safe_load('spared: 1')
        print(sorted(calls & {'_parse', 'compose_node'}))
        """
    first, *_, last = (with_yaml.warm(body).stdout for _ in range(spares.MOST + 3))
    assert (first, last) == ("['_parse', 'compose_node']\n", "[]\n")


def test_a_fork_that_was_made_ahead_runs_the_script_of_its_own_trial(tmp_path):
    numbers = [number % 20 if number % 3 else 0 for number in range(90)]
    for both in opened(tmp_path, sys.executable, HEAD):
        assert [int(both.warm(f"print({number})").stdout) for number in numbers] == numbers


def test_each_fork_draws_its_own_numbers(tmp_path):
    for both in opened(tmp_path, sys.executable, "import random\n"):
        assert len({both.warm("print(random.random())").stdout for _ in range(spares.MOST)}) == spares.MOST


@pytest.mark.parametrize("first", ["", "os.close(1); os.close(2); os.close(200)"])
def test_a_hang_is_cut_and_the_server_goes_on(both, first):
    assert both.warm(f"{first}\nimport time; time.sleep(600)", timeout=0.1).cut == "timeout"
    assert both.warm("print('next')").stdout == "next\n"


def test_a_flood_is_cut(both):
    assert both.warm("while True: print('x' * 9999)").cut == "flood"


def test_a_child_left_behind_is_ended_and_not_waited_for(both, tmp_path):
    os.mkfifo(tmp_path / "held")
    held = os.open(tmp_path / "held", os.O_RDONLY | os.O_NONBLOCK)
    body = f"import subprocess; subprocess.Popen(['sleep', '600'], stdin=open('{tmp_path}/held', 'w'))"
    assert both.warm(body).cut is None
    os.set_blocking(held, True)
    assert os.read(held, 1) == b""
    os.close(held)
