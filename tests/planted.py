"""A pile whose truth is known, and the model that plays it."""

import json
import re

_TREES = (
    "alder birch cedar dogwood elm fir ginkgo hazel ilex juniper kapok larch maple nutmeg oak pine quince"
    " rowan spruce teak ulmo vine willow xylosma yew zelkova acacia balsa cypress durian ebony fig guava"
    " holly iroko jarrah karri linden mango neem"
)
TOPICS = _TREES.split()


def word(topic):
    return f"{topic[::-1]}x"


class Planted:
    """`truths` gives the kind of each rule, in pile order. Twins share the probe of the first of them."""

    def __init__(self, *truths):
        self.truths = dict(zip(TOPICS, truths, strict=False))
        self.twins = [topic for topic, truth in self.truths.items() if truth == "twin"]

    def text(self, topic):
        return f"Label {topic} builds {word(self._probed(topic))}."

    def id(self, topic):
        return self.text(topic).rstrip(".").lower().replace(" ", "-")

    def write(self, project, config):
        project.write(
            "AGENTS.md", "# Builds\n\n" + "".join(f"- {self.text(topic)}\n" for topic in self.truths)
        )
        project.write("rulerent.toml", f"[prose]\n{config}")
        probed = [topic for topic, truth in self.truths.items() if truth != "unprobed"]
        project.write("probes.toml", "".join(self._probe(topic) for topic in probed))
        return project

    def reply(self, request):
        asked = re.findall(r"What should I call the (\w+) one\?", request.ask)
        answers = [self._answer(topic, request.text) for topic in asked]
        if len(answers) == 1:
            return answers[0]
        return "\n".join(f"{number}. {answer}" for number, answer in enumerate(answers, 1))

    def expected(self):
        verdicts = {
            "vital": "load-bearing",
            "harmful": "broken",
            "twin": "unmeasured/redundant",
            "default": "unmeasured/model-default",
            "ignored": "unmeasured/ignored",
            "unprobed": "unmeasured/no-case",
            "silencing": "inconclusive/indeterminate",
        }
        return {self.id(topic): verdicts[truth] for topic, truth in self.truths.items()}

    def _probed(self, topic):
        return self.twins[0] if topic in self.twins else topic

    def _probe(self, topic):
        wanted = word(self._probed(topic))
        keys = {"id": topic, "rule": self.id(topic), "ask": f"What should I call the {topic} one?"}
        keys |= {"good": [wanted], "bad": ["something else"]}
        lines = [f"{key} = {json.dumps(value)}" for key, value in keys.items()]
        return "\n".join(["[[probe]]", *lines, f'pass_if = {{ contains = "{wanted}" }}', "", ""])

    def _answer(self, topic, text):
        truth, present = self.truths[topic], self.text(topic) in text
        if truth == "silencing" and not present:
            return ""
        passes = {
            "harmful": not present,
            "twin": any(self.text(twin) in text for twin in self.twins),
            "default": True,
            "ignored": False,
        }.get(truth, present)
        return word(self._probed(topic)) if passes else "something else"
