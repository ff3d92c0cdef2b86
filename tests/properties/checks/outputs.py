"""What hooks, scanners, models and agents print or log."""

from contextlib import suppress
from types import SimpleNamespace

from properties.checks.common import as_text, saved

from rulerent.agents.logs.files import Logs
from rulerent.agents.logs.script import written_calls
from rulerent.agents.protocol.names import AGENTS, EVENTS
from rulerent.agents.protocol.reply import read_reply
from rulerent.core.outcome import Decision
from rulerent.core.reply import NoReply, Reply
from rulerent.core.request import Request
from rulerent.corpus.probes.numbering import split_numbered
from rulerent.corpus.redaction import redact
from rulerent.experiments.probes.harvest import harvest
from rulerent.models.agent import claude_output, codex_output
from rulerent.policies.failures import failure
from rulerent.policies.scanner.presets import PRESETS
from rulerent.policies.scanner.report import BadReport, read_report
from rulerent.workspace.process import Finished

_ASKS = ("Add a package.", "Name a branch.", "Say hello.")


def program_output(data):
    """A hook's reply, or a scanner's report."""
    text = as_text(data)
    for agent in AGENTS:
        for event in EVENTS:
            assert isinstance(read_reply(agent, event, 0, text, ""), Decision)
    failure(Finished(1, "", text), ["foo"], 10)
    for results in ({}, *(preset.results for preset in PRESETS.values())):
        with suppress(BadReport):
            for path, name, line in read_report(text, results).findings:
                assert isinstance(path, str) and isinstance(name, str) and isinstance(line, int | None)


def model_reply(data):
    text = as_text(data)
    asks = _ASKS[: 1 + len(data) % 3]
    answers = split_numbered(Reply(text), asks)
    assert len(answers) == len(asks)
    harvest(text)


def agent_log(data):
    written_calls(as_text(data))
    redact(as_text(data))
    logs = Logs([saved("log.jsonl", data)])
    list(logs.read())
    assert logs.reading.bad_lines <= logs.reading.lines


def agent_output(data):
    text = as_text(data)
    done = Finished(0, text, text)
    seat = SimpleNamespace(is_full=len(data) % 2 == 0, shown=str, inward=str, outward=str)
    claude_output.hook_output(done)
    for answer in (
        claude_output.read_answer(done, seat),
        codex_output.read_answer(done, text, Request((), "Say hello."), seat),
    ):
        assert isinstance(answer.detail if isinstance(answer, NoReply) else answer.text, str)
