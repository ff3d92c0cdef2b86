"""Runs one live Codex session under its sandbox: a job as JSON on stdin, what came of each call on stdout."""

import json
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "agents"))

from drive import furnish_namespace
from scripted_model import scripted_model


def main() -> None:
    job = json.load(sys.stdin)
    if job["has_namespace"]:
        furnish_namespace()
    env = {"HOME": job["home"], "PATH": job["path"], "TMPDIR": job["tmp"], "SHELL": "/bin/bash"}
    with scripted_model(job["calls"]) as (url, requests):
        # On the command line, so that config.toml holds nothing but the case.
        settings = [
            'model="gpt-5.5"',
            'model_provider="scripted"',
            f'model_providers.scripted={{name="s",base_url="{url}/v1",env_key="KEY",wire_api="responses"}}',
            "check_for_update_on_startup=false",
            "analytics.enabled=false",
            "feedback.enabled=false",
            *(f"features.{name}=false" for name in ("plugins", "apps", "shell_snapshot")),
        ]
        done = subprocess.run(
            [job["program"], "exec", "--json", "--ephemeral", *job["options"]]
            + [f"--config={setting}" for setting in settings]
            + ["go"],
            cwd=job["cwd"],
            env=env | {"CODEX_HOME": f"{job['home']}/.codex", "KEY": "dummy"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
    items = json.loads(requests[-1])["input"] if requests else []
    outputs = [item["output"] for item in items if item.get("type", "").endswith("call_output")]
    json.dump({"started": bool(requests), "outputs": outputs, "stderr": done.stderr}, sys.stdout)


if __name__ == "__main__":
    main()
