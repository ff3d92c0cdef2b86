"""Asks one of the API models, without the scheduler."""

from contextlib import closing
from pathlib import Path

from servers import Server

from rulerent.core.request import PileText, Request
from rulerent.models.kinds import make_model
from rulerent.project.model_config import ModelConfig

KINDS = ("openai", "anthropic")
KEY = "dummy-" + "".join(f"{number:x}z" for number in range(20))
PILE = (PileText("AGENTS.md", "- Use pnpm.\n", "- Use pnpm."),)
REQUEST = Request(PILE, "Add lodash.")


def model_of(kind, name="scripted", **keys):
    return make_model(ModelConfig(model=f"{kind}:{name}", **keys), Path())


def ask(model, request=REQUEST):
    assert model.endpoint.is_loopback
    answers = {}
    with closing(model):
        model.start()
        model.answer([request], answers.__setitem__)
    return answers[0]


def exchange(kind, step="ok", request=REQUEST, **keys):
    """The answer, and the one request that the server got."""
    with Server(lambda _: step) as server:
        answer = ask(model_of(kind, base_url=server.url(kind), **keys), request)
    (sent,) = server.requests
    return answer, sent
