"""What each kind of character costs a family of models. `benchmarks/tokens.py` fits the table."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from rulerent.core.errors import InputError

RATES_FILE = Path(__file__).with_name("rates.json")

BASES = {
    "claude": "no current tokenizer is public, so the band is assumed, not measured",
    "gpt": "fitted on OpenAI's o200k_base",
    "gemini": "fitted on Gemma 3's tokenizer, as a stand-in for Gemini's",
    "open": "fitted on the tokenizers of Llama 3, Qwen 2, Mistral and SmolLM2",
    "unknown": "the model is not known, so this band spans all families",
}
_OF_AGENT = {"claude-code": "claude", "codex": "gpt", "gemini": "gemini"}


@dataclass(frozen=True)
class Rates:
    tokens: dict[str, float]
    """For one of each feature."""
    bands: dict[str, list[float]]
    """For each script, the factors that give the low and the high end."""


def family_of(agent: str | None) -> str:
    """Cursor and Copilot run whichever model the user picks."""
    return _OF_AGENT.get(agent or "", "unknown")


def checked_family(name: str) -> str:
    if name not in BASES:
        raise InputError(
            f"No token rates are known for the family {name!r}. Choose one of {', '.join(BASES)}, "
            "or give the model's tokenizer.json with --tokenizer.",
            slug="unknown-family",
        )
    return name


@cache
def fitted_rates() -> dict[str, Rates]:
    return {name: Rates(**rates) for name, rates in json.loads(RATES_FILE.read_bytes()).items()}
