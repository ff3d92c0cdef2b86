import shutil

import pytest
from playwright.sync_api import sync_playwright
from projects import Project
from reported import HOSTILE, TRUTHS, measured_policy, measured_prose, replace_in
from studies import Lab, adherent

from rulerent.experiments.overview import overview

QUIET = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update"


@pytest.fixture(scope="session")
def gathered(tmp_path_factory):
    """One project with every status, hostile text in every place that takes text, findings and a study."""
    home = tmp_path_factory.mktemp("home")
    project = Project(tmp_path_factory.mktemp("report") / "<img src=x onerror=window.owned=1>")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(home))
        patch.setenv("RULERENT_MANAGED_DIR", str(home / "managed"))
        for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "CLAUDE_CONFIG_DIR", "CODEX_HOME"):
            patch.delenv(name, raising=False)
        Lab(project, patch).new().set(rounds=3, title=HOSTILE).register().run(adherent({"volume": 0.3}))
        measured_prose(project, *TRUTHS, more=f"- {HOSTILE}\n\n@docs/missing.md\n", suffix=f" {HOSTILE}")
        replace_in(measured_policy(project).root / "guard.py", "'mkfs'", "'mkfs ', 'shred'")
        return overview(project.root)


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert program, "Install Chromium, or run `make test-real`."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET.split())
