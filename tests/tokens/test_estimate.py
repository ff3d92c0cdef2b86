import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulerent.core.errors import InputError
from rulerent.core.weight import Tokens
from rulerent.tokens.estimate import estimate, estimate_tokens
from rulerent.tokens.families import BASES
from rulerent.tokens.scale import scale_for

# Each text, with its true count by o200k_base, Gemma 3, Llama 3 and SmolLM2.
COUNTED = [
    (
        "Run the tests before you commit, and never push to the main branch without a review.",
        (18, 18, 18, 18),
    ),
    (
        "for (const [key, value] of Object.entries(env)) { if (!value) throw new Error(`${key}`); }",
        (26, 27, 26, 33),
    ),
    (
        "Führe vor jedem Commit die Tests aus und ändere niemals generierte Dateien von Hand.",
        (19, 19, 23, 28),
    ),
    ("コミットする前に必ずテストを実行し、生成されたファイルは編集しないでください。", (25, 17, 26, 65)),
    ("提交之前必须运行测试。不要手动修改生成的文件。", (14, 12, 14, 34)),
    ("커밋하기 전에 항상 테스트를 실행하고 생성된 파일은 직접 수정하지 마세요.", (20, 19, 22, 89)),
    ("รันการทดสอบทุกครั้งก่อนคอมมิต และห้ามแก้ไขไฟล์ที่สร้างขึ้นโดยอัตโนมัติ", (30, 24, 34, 132)),
    ("Перед коммитом всегда запускайте тесты и не меняйте созданные файлы вручную.", (20, 19, 23, 59)),
    ("شغّل الاختبارات دائما قبل الحفظ ولا تعدل الملفات المولدة يدويا.", (20, 20, 26, 59)),
    ("कमिट करने से पहले हमेशा परीक्षण चलाएँ और बनाई गई फ़ाइलों को न बदलें।", (20, 20, 32, 81)),
    ("✅ Do this 🚀 ❌ Never that 🔥 📦 Ship it 🎉", (17, 15, 21, 23)),
]


def test_the_band_holds_nearly_all_counts_of_real_tokenizers():
    held = [
        estimate(text, family).low <= true <= estimate(text, family).high
        for text, counts in COUNTED
        for family, true in zip(("gpt", "gemini", "open", "open"), counts, strict=True)
    ]
    assert sum(held) / len(held) >= 0.95


@pytest.mark.parametrize(("text", "counts"), COUNTED)
def test_the_band_of_an_unknown_model_holds_every_count(text, counts):
    band = estimate(text, "unknown")
    assert band.low <= min(counts) <= max(counts) <= band.high


@pytest.mark.parametrize(("text", "counts"), COUNTED)
def test_the_middle_is_near_where_the_tokenizer_is_known(text, counts):
    assert estimate_tokens(text, "gpt") == pytest.approx(counts[0], rel=0.25)


@given(st.text(st.characters(), max_size=60), st.sampled_from(list(BASES)))
def test_any_text_has_an_ordered_band_and_costs_something(text, family):
    tokens = estimate(text, family)
    assert tokens.low <= tokens.mid <= tokens.high
    assert bool(tokens.mid) == bool(text)


def test_parts_add_up_to_the_whole():
    lines = [f"{text}\n" for text, _ in COUNTED] * 10
    assert sum(map(estimate_tokens, lines)) == pytest.approx(estimate_tokens("".join(lines)), rel=0.02)


def test_nothing_costs_nothing():
    assert estimate("") == Tokens(0, 0, 0)


def test_the_band_for_claude_is_wider_than_one_that_was_measured():
    claude, gpt = (estimate(COUNTED[0][0] * 50, family) for family in ("claude", "gpt"))
    assert claude.high / claude.low > 2 > gpt.high / gpt.low


def test_the_agent_gives_the_family_unless_one_is_named():
    families = [
        scale_for(agent).method.family for agent in ("claude-code", "codex", "gemini", "cursor", None)
    ]
    assert families == ["claude", "gpt", "gemini", "unknown", "unknown"]
    assert scale_for("codex", "open").method.family == "open"
    with pytest.raises(InputError, match="claude, gpt, gemini, open, unknown"):
        scale_for("codex", "llama")
