"""`rulerent study` on the real programs. The recorded requests show what reached the model."""

import re
from collections import Counter

import pytest
from real.models.desk import AGENTS, DONE, FILE, Desk

PILE = "# Rules\n\n- Indent with tabs MARK_A\n- Use pnpm for packages MARK_B\n- Keep commits small MARK_C\n"
PROBE = """
[[probe]]
id = "add"
rule = "Use pnpm"
ask = "How do I get lodash?"
pass_if = { contains = "pnpm add" }
good = ["pnpm add lodash"]
bad = ["npm install lodash"]
"""


class StudyDesk(Desk):
    def study(self, action, *flags):
        outcome = self._run(["-m", "rulerent", "study", action, "../study", "--json", *flags], {"": [DONE]})
        assert outcome.status == 0, outcome.stderr
        return outcome

    def first_wave(self, template, cells, edits):
        """The requests of one round, made after the project's pile was rewritten."""
        self.write({FILE[self.agent]: PILE, "probes.toml": PROBE})
        self.study("new", "--template", template)
        design = self.project.parent / "study/study.toml"
        for old, new in edits.items():
            design.write_text(design.read_text().replace(old, new, 1))
        self.study("register")
        self.write({FILE[self.agent]: "- Use yarn MARK_LATER\n"})
        return self.study("run", "--yes", "--max-calls", str(cells))


@pytest.mark.parametrize("channel", ["pile", "system"])
@pytest.mark.parametrize("agent", AGENTS)
def test_the_snapshot_and_the_dose_each_arrive_once(agent, channel, tmp_path):
    edits = {'channel = "system"': f'channel = "{channel}"', "in landscape": "in landscape MARK_DOSE"}
    outcome = StudyDesk(agent, tmp_path).first_wave("volume-conflict", 4, edits)
    assert Counter(outcome.marks) == {"": 1, "A B C": 1, "A B C DOSE": 2}


@pytest.mark.parametrize("agent", AGENTS)
def test_the_moved_rule_arrives_first_and_last(agent, tmp_path):
    outcome = StudyDesk(agent, tmp_path).first_wave("position", 3, {})
    assert sorted("".join(re.findall(r"MARK_(\w)", request)) for request in outcome.requests) == [
        "",
        "ACB",
        "BAC",
    ]
