"""Each installer puts the package into a clean environment, from a wheel, an sdist or a git URL."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from tokenizers import Tokenizer, models, pre_tokenizers

REPOSITORY = Path(__file__).parents[3]


class Machine:
    """A user's account, in which nothing leads back to the checkout."""

    def __init__(self, home: Path, cache: Path):
        self.home = home
        (home / "bin").mkdir(parents=True)
        (home / "bin/uv").symlink_to(Path(sys.executable).with_name("uv"))
        (home / "bin/python3").symlink_to(Path(sys.executable).resolve())
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
        self._env = inherited | {
            "HOME": str(home),
            "PATH": os.pathsep.join([str(home / "bin"), os.defpath]),
            "PIP_CONSTRAINT": (cache / "constraints.txt").as_uri(),
            "PIPX_HOME": str(home / "pipx"),
            "PIPX_BIN_DIR": str(home / "bin"),
            "PIPX_MAN_DIR": str(home / "man"),
            "UV_CACHE_DIR": str(cache),
            "UV_CONSTRAINT": (cache / "constraints.txt").as_uri(),
            "UV_PYTHON_DOWNLOADS": "never",
            "UV_TOOL_DIR": str(home / "uv tools"),
            "UV_TOOL_BIN_DIR": str(home / "bin"),
        }

    def run(self, line, status=0):
        done = subprocess.run(line, shell=True, cwd=self.home, env=self._env, capture_output=True, text=True)
        assert done.returncode == status, f"{line}\n{done.stdout}{done.stderr}"
        return done


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Holds a git repository of the working tree, its sdist, and the wheel that is built from that sdist."""
    folder = tmp_path_factory.mktemp("built")
    shutil.copytree(REPOSITORY / "src", folder / "clone/src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(REPOSITORY / name, folder / "clone")
    (folder / "cache").mkdir()
    shutil.copy(REPOSITORY / "constraints.txt", folder / "cache")
    Machine(folder / "home", folder / "cache").run(
        "cd ../clone && git init -q && git add -A && git -c user.name=a -c user.email=a@b commit -qm all"
        " && uv build --out-dir .."
    )
    return folder


@pytest.fixture
def machine(built, tmp_path):
    return Machine(tmp_path / "home", built / "cache")


def test_the_wheel_holds_every_file_of_the_package(built):
    source = built / "clone/src"
    with zipfile.ZipFile(next(built.glob("*.whl"))) as wheel:
        packed = {name for name in wheel.namelist() if ".dist-info/" not in name}
    assert packed == {path.relative_to(source).as_posix() for path in source.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("install", "installer_of_extras"),
    [
        (
            "python3 -m venv 'my env' && 'my env/bin/pip' install -q --no-compile {built}/*.whl"
            " && ln -s '../my env/bin/rulerent' bin/",
            "-m pip install",
        ),
        ("uv tool install --python python3 git+file://{built}/clone", "uv pip install --python"),
        ("uv tool install --python python3 pipx && pipx install {built}/*.tar.gz", "pipx inject rulerent"),
    ],
    ids=["pip-wheel", "uv-git", "pipx-sdist"],
)
def test_the_demo_runs_and_the_printed_command_installs_an_extra(
    machine, built, install, installer_of_extras
):
    machine.run(install.format(built=built))
    summary = json.loads(machine.run("rulerent demo example --json").stdout)["summary"]
    assert summary["load-bearing"] and summary["broken"] and not summary["inconclusive"]
    assert "any-sudo" in machine.run("rulerent report -C example").stdout
    assert "builtin:everyday" in machine.run("rulerent init --print -C example").stdout

    tokenizer = Tokenizer(models.WordLevel({"?": 0}, unk_token="?"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.save(str(machine.home / "tokenizer.json"))
    (machine.home / "rules.md").write_text("Use pnpm, never npm.\n")
    weigh = "rulerent weigh rules.md --tokenizer tokenizer.json --json"
    message = json.loads(machine.run(weigh, status=2).stdout)["error"]["message"]
    (command,) = re.findall(r"Install it with `(.*)`", message)
    assert installer_of_extras in command
    machine.run(command)
    assert json.loads(machine.run(weigh).stdout)["total"]["tokens"] == 4


def test_pip_refuses_an_older_python_by_its_number(machine, built):
    line = f"{sys.executable} -m pip download --no-deps --python-version 3.10 {built}/*.whl"
    assert ">=3.11" in machine.run(line, status=1).stderr


@pytest.mark.parametrize("platform", ["aarch64-apple-darwin", "x86_64-apple-darwin", "windows"])
def test_other_systems_need_no_compiler(machine, built, platform):
    machine.run(
        "MACOSX_DEPLOYMENT_TARGET=14.0 uv pip install --dry-run --target none --only-binary :all: "
        f"--python-platform {platform} {built}/*.whl"
    )
