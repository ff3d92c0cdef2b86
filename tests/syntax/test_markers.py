import subprocess

import pytest
from syntax.finding import ids, without

from rulerent.core.errors import InputError


def test_a_marked_region_is_one_rule_and_leaves_no_empty_block():
    source = (
        "def check(c):\n    # rulerent: begin odd\n    if weird(c):\n        exit(2)\n    # rulerent: end\n"
    )
    assert without("h.py", source, "odd") == source.replace("if weird(c):\n        exit(2)", "pass")


def test_an_emptied_shell_block_still_parses():
    source = "if true; then\n  # rulerent: begin odd\n  weird && exit 2\n  # rulerent: end\nfi\n"
    assert subprocess.run(["bash", "-n"], input=without("h.sh", source, "odd").encode()).returncode == 0


def test_marked_members_of_a_list_go_together():
    source = 'DENY = [\n  # rulerent: begin disk\n  "mkfs",\n  "dd",\n  # rulerent: end\n  "shred",\n]\n'
    assert ids("h.py", source) == ["disk", "shred"]
    assert without("h.py", source, "disk") == source.replace('  "mkfs",\n  "dd",\n', "")


def test_begin_rules_finds_what_the_guess_took_for_plumbing():
    lines = 'ARGS = ["--force", "--hard"]\n'
    assert ids("h.py", lines) == []
    assert ids("h.py", f"# rulerent: begin rules\n{lines}# rulerent: end\n") == ["force", "hard"]


def test_begin_ignore_hides_rules():
    source = '// rulerent: begin ignore\nconst DENY = ["dd"];\n// rulerent: end\nconst BAD = ["mkfs"];\n'
    assert ids("h.js", source) == ["mkfs"]


def test_markers_work_in_any_language():
    assert ids("h.rb", "# rulerent: begin disk\nexit 2 if c =~ /mkfs/\n# rulerent: end\n") == ["disk"]


@pytest.mark.parametrize(("verbs", "line"), [(["begin"], 1), (["end"], 1), (["begin", "begin", "end"], 2)])
def test_unpaired_markers_are_an_error(verbs, line):
    with pytest.raises(InputError) as caught:
        ids("h.py", "".join(f"# rulerent: {verb}\n" for verb in verbs))
    assert (caught.value.slug, caught.value.line) == ("unpaired-marker", line)
