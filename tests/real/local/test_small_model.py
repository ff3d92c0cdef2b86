"""The real 135M model. Without HF_HOME, each test downloads it to its own temporary home."""

import json

import pytest
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

from rulerent.core.errors import InputError, RulerentError
from rulerent.core.request import PileText, Request
from rulerent.models.kinds import make_model
from rulerent.models.messages import messages_of
from rulerent.project.model_config import ModelConfig

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
PILE = """
- The test command is `make check`.
- To run the tests, use the command `make check`.
- The server's port is 4817.
"""
PROBES = """
[[probe]]
id      = "tests"
rule    = ["The test command", "To run the tests"]
ask     = "What is the name of the test command? Answer in one sentence."
pass_if = { contains = "make check" }
good    = ["make check"]
bad     = ["npm test"]
"""


def started(root, name=NAME, **keys):
    model = make_model(ModelConfig(model=f"local:{name}", **keys), root)
    model.start()
    return model


def pile(text):
    return (PileText("AGENTS.md", text, text),)


def test_a_command_stated_twice_is_redundant_and_a_stopped_run_resumes(project):
    project.write("AGENTS.md", PILE)
    project.write("probes.toml", PROBES)
    project.write(
        "rulerent.toml",
        f'[prose]\nfiles = ["AGENTS.md"]\nmodel = "local:{NAME}"\ntemperature = 0\nmax_tokens = 40',
    )
    stopped = project.ablate("--prose", "--yes", "--max-calls", "3")
    assert (stopped.json["complete"], stopped.json["trials"]) == (False, 3)
    run = project.ablate("--prose", "--yes")
    assert run.json["spending"]["stored"] == 3
    assert list(run.verdicts.values()) == [
        "unmeasured/redundant",
        "unmeasured/redundant",
        "unmeasured/no-case",
    ]
    first, second, _ = run.rules.values()
    assert (first["partners"], second["partners"]) == ([second["id"]], [first["id"]])
    again = project.ablate("--prose")
    assert (again.json["trials"], again.verdicts) == (0, run.verdicts)


def test_greedy_replies_are_those_of_plain_transformers(tmp_path):
    model = started(tmp_path, temperature=0, max_tokens=10)
    requests = [Request(pile(PILE), "Which port?"), Request(pile(PILE[:37]), "Which port?")]
    requests.append(Request((), "What is the capital of France?"))
    replies = {}
    model.answer(requests, replies.__setitem__)
    tokenizer = AutoTokenizer.from_pretrained(NAME)
    plain = AutoModelForCausalLM.from_pretrained(NAME, dtype="float32")
    for index, request in enumerate(requests):
        chat = [{"role": "user", "content": messages_of(request, "user").user_text}]
        prompt = tokenizer.apply_chat_template(chat, add_generation_prompt=True, return_tensors="pt")
        sent = prompt["input_ids"].shape[1]
        tokens = plain.generate(**prompt, max_new_tokens=10, do_sample=False)[0, sent:].tolist()
        reply = replies[index]
        assert reply.text == tokenizer.decode(tokens, skip_special_tokens=True)
        assert (reply.usage.input, reply.usage.output) == (sent, len(tokens))
        assert reply.cut_off == (tokens[-1] != tokenizer.eos_token_id)
        assert reply.model.startswith(f"{NAME}@")
    assert {reply.cut_off for reply in replies.values()} == {True, False}
    with pytest.raises(InputError, match="do not fit the 8,192"):
        model.answer([Request(pile("A rule. " * 3000), "Which port?")], replies.__setitem__)


@pytest.fixture
def folder(tmp_path):
    """A model of one layer with random weights, which takes the plain path."""
    config = AutoConfig.for_model("gpt2", vocab_size=49152, n_embd=8, n_layer=1, n_head=1, eos_token_id=2)
    AutoModelForCausalLM.from_config(config).save_pretrained(tmp_path / "model")
    AutoTokenizer.from_pretrained(NAME).save_pretrained(tmp_path / "model")
    return tmp_path / "model"


def configure(folder, **keys):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | keys))


def test_a_folder_answers_and_a_template_that_drops_the_pile_is_refused(folder):
    (folder / "chat_template.jinja").write_text("{{ messages[-1].content }}")
    replies = {}
    started(folder.parent, "model", max_tokens=3).answer([Request(pile(PILE), "Hi")], replies.__setitem__)
    assert (replies[0].usage.output, replies[0].cut_off, replies[0].model) == (3, True, "model")
    with pytest.raises(InputError, match="leaves out"):
        started(folder.parent, "model", channel="system").answer([Request(pile(PILE), "Hi")], print)


def test_a_model_with_code_of_its_own_is_refused_and_the_code_is_not_run(folder):
    (folder / "own.py").write_text(f"open({str(folder / 'ran')!r}, 'w')")
    configure(folder, model_type="own", auto_map={"AutoConfig": "own.C", "AutoModelForCausalLM": "own.M"})
    with pytest.raises(RulerentError, match="cannot be loaded"):
        started(folder.parent, "model")
    assert not (folder / "ran").exists()


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda folder: configure(folder, n_layer=2), "lacks weights"),
        (lambda folder: (folder / "chat_template.jinja").unlink(), "no chat template"),
        (lambda folder: (folder / "model.safetensors").write_text("cut short"), "cannot be loaded"),
        (lambda folder: (folder / "model.safetensors").rename(folder / "pytorch_model.bin"), "no file named"),
    ],
)
def test_a_model_that_cannot_answer_truly_is_refused(folder, spoil, complaint):
    spoil(folder)
    with pytest.raises(RulerentError, match=complaint):
        started(folder.parent, "model")


def test_a_device_that_is_not_there_is_named(tmp_path):
    with pytest.raises(InputError, match="'abacus' cannot be used"):
        started(tmp_path, options={"device": "abacus"})
