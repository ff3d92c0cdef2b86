"""What is left of a script without a rule, given to Node's parser and to esbuild's. Nothing of it is run."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from properties.layouts import files
from syntax.finding import read

REFUSED = """
const [name, esbuild] = process.argv.slice(1);
const parse = name.endsWith(".ts")
  ? (text) => require(esbuild).transform(text, { loader: "ts" })
  : (text) => new (require("vm").Script)(text);
(async () => {
  const refused = [];
  for (const text of JSON.parse(require("fs").readFileSync(0, "utf8"))) {
    try { await parse(text); } catch { refused.push(text); }
  }
  console.log(JSON.stringify(refused));
})();
"""
BROKEN = "const DENY = [, 'a' 'b']"


@pytest.mark.parametrize("name", ["guard.js", "guard.ts"])
def test_a_script_parses_without_any_of_its_rules(name):
    variants = [BROKEN]

    @settings(max_examples=int(os.environ.get("RULERENT_EXAMPLES", 100)))
    @given(files(name))
    def collect(written):
        text, _ = written
        file = read(name, text.replace("\n", "\r\n" if len(text) % 2 else "\n").encode())
        variants.extend(
            file.without(gone).decode() for gone in (file.rules, *([rule] for rule in file.rules))
        )

    collect()
    esbuild = Path(os.environ["RULERENT_REAL_PREFIX"], "node_modules/esbuild").absolute()
    done = subprocess.run(
        ["node", "-e", REFUSED, name, esbuild],
        input=json.dumps(variants),
        capture_output=True,
        text=True,
        check=True,
    )
    assert json.loads(done.stdout) == [BROKEN]
