from urllib.parse import quote

import pytest

from rulerent.models.secrets import detail_of, masked

KEY = "dummy/" + "".join(f"{number:x}q" for number in range(30))


@pytest.mark.parametrize("name", ["OPENAI_API_KEY", "ANTHROPIC_AUTH_TOKEN", "GITHUB_TOKEN"])
@pytest.mark.parametrize("echo", [KEY, KEY[:30], KEY[-25:], quote(KEY, safe=""), KEY.replace("/", r"\/")])
def test_a_key_is_masked_whole_cut_short_or_encoded(monkeypatch, name, echo):
    monkeypatch.setenv(name, KEY + "\n")
    assert masked(f"{echo} is not {echo}!") == "[key] is not [key]!"


def test_ordinary_text_stays_as_a_predicate_needs_it(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "ollama")
    monkeypatch.setenv("DB_PASSWORD", "postgres")
    monkeypatch.setenv("SSH_KEY", "/home/somebody/projects/id")
    text = "Run ollama and postgres in /home/somebody/projects with sk-proj-" + "aB3" * 20
    assert masked(text) == text


def test_a_detail_is_masked_before_it_is_cut():
    for before in range(280, 300):
        detail = detail_of("x" * before + f"\n{KEY} and more" * 9, also=[KEY])
        assert "dummy" not in detail
        assert len(detail) <= 300
        assert "\n" not in detail
