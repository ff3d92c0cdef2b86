"""What a local model does before any weights are loaded."""

import subprocess
import sys

import pytest

from rulerent.core.errors import InputError
from rulerent.core.request import Request
from rulerent.models.kinds import make_model
from rulerent.project.model_config import ModelConfig


def local(root, name="", **keys):
    return make_model(ModelConfig(model=f"local:{name}", **keys), root)


def fingerprint(root, name="", **keys):
    return local(root, name, **keys).fingerprint(Request((), ""))


def test_the_card_is_free_and_warns_of_the_download(tmp_path):
    card = local(tmp_path).card
    assert card.name == "local:HuggingFaceTB/SmolLM2-1.7B-Instruct"
    assert (card.price.input, card.price.output) == (0, 0)
    assert "downloads 3.4 GB" in card.notes[0]
    (tmp_path / "weights").mkdir()
    assert local(tmp_path, "weights").card.notes == ()


def test_making_one_loads_no_torch():
    script = (
        "import sys, pathlib; from rulerent.models.kinds import make_model, ModelConfig\n"
        "make_model(ModelConfig(model='local:'), pathlib.Path()).close()\n"
        "sys.exit(bool({'torch', 'transformers'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_a_missing_extra_names_the_install_command(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.delitem(sys.modules, "rulerent.models.local.loading", raising=False)
    with pytest.raises(InputError, match="'torch>="):
        local(tmp_path).start()


def test_a_folder_that_is_not_there_is_not_looked_for_on_the_hub(tmp_path):
    with pytest.raises(InputError, match="not a folder with"):
        local(tmp_path, "./weights").start()


def test_the_fingerprint_holds_what_changes_replies_and_nothing_else(tmp_path):
    changes = [{"temperature": 0}, {"max_tokens": 9}, {"channel": "system"}, {"name": "other/model"}, {}]
    changes += [{"options": option} for option in ({"top_p": 1}, {"revision": "v2"}, {"dtype": "bfloat16"})]
    assert len({fingerprint(tmp_path, **keys) for keys in changes}) == len(changes)
    assert fingerprint(tmp_path, options={"cache_gb": 1, "device": "cpu"}) == fingerprint(tmp_path)


def test_new_weights_in_a_folder_do_not_meet_the_old_replies(tmp_path):
    weights = tmp_path / "tuned/model.safetensors"
    weights.parent.mkdir()
    weights.write_text("first")
    before = fingerprint(tmp_path, "tuned")
    weights.write_text("second")
    assert fingerprint(tmp_path, "tuned") != before


@pytest.mark.parametrize(
    "keys", [{"base_url": "http://127.0.0.1"}, {"timeout": 5}, {"options": {"trust_remote_code": True}}]
)
def test_a_setting_without_effect_is_refused(tmp_path, keys):
    with pytest.raises(InputError, match="no effect"):
        local(tmp_path, **keys)
