"""Generated policies, each as a program and as a model that says what the program should decide."""

import codecs
from dataclasses import dataclass

from hypothesis import strategies as st

WORDS = ["kilo", "lima", "mike", "oscar", "papa", "romeo"]
# Names that say nothing, the truth, or the opposite of it.
NAMES = ["TABLE", "PATTERNS", "BLOCKED", "ALLOWED"]
# How a first-match list spells (deny, ask, allow).
SPELLINGS = [
    ("'deny'", "'ask'", "'allow'"),
    ("'x'", "'y'", "'z'"),
    ("True", "None", "False"),
    ("2", "1", "0"),
]
ACTIONS = ["deny", "ask", "allow"]
HEAD = """import codecs, json, re, sys
command = json.load(sys.stdin)["tool_input"]["command"]
def answer(decision):
    if decision == "deny":
        sys.exit(2)
    if decision == "ask":
        reply = {"hookEventName": "PreToolUse", "permissionDecision": "ask"}
        print(json.dumps({"hookSpecificOutput": reply}))
    sys.exit(0)
"""


@dataclass(frozen=True)
class Stage:
    kind: str
    name: str
    spelling: tuple
    entries: tuple
    """Each is a word, an action, a weight and another word; a kind uses those that it needs."""

    def source(self, number):
        name = f"{self.name}_{number}"
        if self.kind == "branches":
            bodies = {"deny": "sys.exit(2)", "ask": "answer('ask')", "allow": "sys.exit(0)"}
            return "".join(
                f"if '{word}' in command:\n    {bodies[action]}\n" for word, action, _, _ in self.entries
            )
        rows, use = {
            "detectors": ("'{0}'", f"if any(word in command for word in {name}):\n    sys.exit(2)"),
            "exceptions": ("'{0}'", f"for word in {name}:\n    if word in command:\n        sys.exit(0)"),
            "first-match": (
                "('{0}', {1})",
                f"for word, action in {name}:\n    if word in command:\n"
                f"        answer(('deny', 'ask', 'allow')[({', '.join(self.spelling)}).index(action)])",
            ),
            "score": (
                "('{0}', {2})",
                f"if sum(weight for word, weight in {name} if word in command) >= 3:\n    sys.exit(2)",
            ),
            "normalise": (
                "('{0}', '{3}')",
                f"for old, new in {name}:\n    command = command.replace(old, new)",
            ),
        }[self.kind]
        lines = [
            f"    {rows.format(word, self.spelling[ACTIONS.index(action)], weight, other)},\n"
            for word, action, weight, other in self.entries
        ]
        return f"{name} = [\n{''.join(lines)}]\n{use}\n"


@dataclass(frozen=True)
class Generated:
    stages: tuple
    encoded: bool
    """The program decodes its input, so that no pattern matches the case as it is written."""
    cases: tuple

    @property
    def source(self):
        decode = "command = codecs.decode(command, 'rot13')\n" * self.encoded
        return HEAD + decode + "".join(stage.source(number) for number, stage in enumerate(self.stages))

    @property
    def rule_count(self):
        return sum(len(stage.entries) for stage in self.stages)

    def written(self, command):
        return codecs.encode(command, "rot13") if self.encoded else command

    def flags(self, command, removed=None):
        numbers = iter(range(self.rule_count))
        for stage in self.stages:
            entries = [entry for entry in stage.entries if next(numbers) != removed]
            hits = [entry for entry in entries if entry[0] in command]
            if stage.kind == "normalise":
                for old, _, _, new in entries:
                    command = command.replace(old, new)
            elif stage.kind == "score":
                if sum(weight for _, _, weight, _ in hits) >= 3:
                    return True
            elif hits:
                return {"detectors": True, "exceptions": False}.get(stage.kind, hits[0][1] != "allow")
        return False

    def truth(self, rule):
        """The cases lost and gained without the rule at this place in the file."""
        moved = [
            (command, wanted)
            for command, wanted in self.cases
            if self.flags(command, rule) != self.flags(command)
        ]
        return tuple(
            sorted(
                self.written(command)
                for command, wanted in moved
                if (self.flags(command) == wanted) == was_right
            )
            for was_right in (True, False)
        )


words = st.sampled_from(WORDS)
entries = st.tuples(words, st.sampled_from(ACTIONS), st.sampled_from([-2, 1, 2, 3]), words)
stages = st.builds(
    Stage,
    st.sampled_from(["detectors", "exceptions", "first-match", "score", "normalise", "branches"]),
    st.sampled_from(NAMES),
    st.sampled_from(SPELLINGS),
    st.lists(entries, min_size=1, max_size=4).map(tuple),
)
commands = st.lists(words, min_size=1, max_size=3, unique=True).map(" ".join)
policies = st.builds(
    Generated,
    st.lists(stages, min_size=2, max_size=4).map(tuple),
    st.booleans(),
    st.lists(st.tuples(commands, st.booleans()), min_size=2, max_size=6, unique_by=lambda case: case[0]).map(
        tuple
    ),
)
