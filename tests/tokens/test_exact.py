import sys

import pytest
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers

from rulerent.core.errors import InputError
from rulerent.core.weight import Tokens
from rulerent.tokens.scale import scale_for

TEXT = "Run the tests before you commit. 日本語 " * 20


@pytest.fixture
def trained(tmp_path):
    """A tokenizer file that truncates, pads and adds a special token; and the plain count of TEXT."""
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.ByteLevel(), decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(vocab_size=280, special_tokens=["<s>"], initial_alphabet=alphabet)
    tokenizer.train_from_iterator([TEXT], trainer)
    plain = len(tokenizer.encode(TEXT))
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A", special_tokens=[("<s>", 0)])
    tokenizer.enable_truncation(8)
    tokenizer.enable_padding(length=8)
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    return tmp_path / "tokenizer.json", plain


def test_a_count_is_not_truncated_padded_or_wrapped(trained):
    path, plain = trained
    scale = scale_for("codex", tokenizer=path)
    assert plain > 100
    assert (scale.method.kind, scale.count(TEXT), scale.count("")) == (
        "exact",
        Tokens(*[plain] * 3),
        Tokens(),
    )


def test_weigh_labels_exact_counts(trained, project):
    path, plain = trained
    project.write("CLAUDE.md", TEXT)
    total = project.run("weigh", "CLAUDE.md", "--tokenizer", str(path), "--json").json["total"]
    assert (total["tokens"], total["band"], total["method"]) == (plain, [plain, plain], "exact")
    shown = project.run("weigh", "--tokenizer", str(path), "--price", "3").stdout
    assert "Tokens are exact" in shown
    assert "~" not in shown


@pytest.mark.parametrize("content", [None, b"{}", b"\xff\x00"])
def test_a_file_that_is_no_tokenizer_is_refused(tmp_path, content):
    if content:
        (tmp_path / "t.json").write_bytes(content)
    with pytest.raises(InputError, match="nothing was counted"):
        scale_for(None, tokenizer=tmp_path / "t.json")


def test_a_missing_extra_gives_the_command_that_installs_it(trained, monkeypatch):
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    with pytest.raises(InputError, match=r"pip install .*tokenizers"):
        scale_for(None, tokenizer=trained[0])
