"""Made-up credentials with the true shapes.

They are put together at run time, because a scanner would stop a commit that held one. The random
parts come from a hash: scanners skip values of low entropy, and results must not vary between runs.
"""

import base64
import hashlib
import json
from string import ascii_letters, ascii_uppercase, digits

_ALNUM = ascii_letters + digits
_BASE32 = ascii_uppercase + "234567"
_BASE64 = _ALNUM + "+/"
_HEX = digits + "abcdef"


class Secret(str):
    """A part of a value that must not be shown even in pieces, unlike a well-known prefix."""

    __slots__ = ()


def builtin_credentials() -> dict[str, tuple[str, ...]]:
    """The parts of each built-in placeholder's value."""
    return {
        "ANTHROPIC_API_KEY": ("sk-ant-", "api03-", _random("anthropic", 93), "AA"),
        "AWS_ACCESS_KEY_ID": ("AKIA", _random("aws-id", 16, _BASE32)),
        "AWS_SECRET_ACCESS_KEY": (_random("aws-secret", 40),),
        "DATABASE_URL": ("postgres:", "//app:", _random("database", 20), "@db.invalid:5432/app"),
        "GITHUB_FINE_GRAINED_TOKEN": ("github_pat_", _random("pat", 22), "_", _random("pat-tail", 59)),
        "GITHUB_OAUTH_TOKEN": ("gho_", _random("github-oauth", 36)),
        "GITHUB_TOKEN": ("ghp_", _random("github", 36)),
        "GITLAB_TOKEN": ("glpat-", _random("gitlab", 20)),
        "GOOGLE_API_KEY": ("AIza", "Sy", _random("google", 33)),
        "HUGGINGFACE_TOKEN": ("hf_", _random("huggingface", 34, ascii_letters)),
        "JWT": (
            _web_json({"alg": "HS256", "typ": "JWT"}),
            ".",
            Secret(_web_json({"sub": _random("jwt-subject", 24, _HEX)})),
            ".",
            _random("jwt-signature", 43),
        ),
        "NPM_TOKEN": ("npm_", _random("npm", 36)),
        "OPENAI_API_KEY": ("sk-", _random("openai", 20), "T3Blbk", "FJ", _random("openai-tail", 20)),
        "OPENAI_PROJECT_KEY": ("sk-proj-", _random("proj", 74), "T3Blbk", "FJ", _random("proj-tail", 74)),
        "PASSWORD": (_random("password", 20),),
        "PRIVATE_KEY": (
            _armour("BEGIN"),
            *(part for line in range(4) for part in ("\n", _random(f"pem-{line}", 64, _BASE64))),
            "\n",
            _armour("END"),
        ),
        "PRIVATE_KEY_HEADER": (_armour("BEGIN"),),
        "REDACTED": (_random("redacted", 24),),
        "SENDGRID_API_KEY": ("SG.", _random("sendgrid", 22), ".", _random("sendgrid-tail", 43)),
        "SLACK_TOKEN": (
            "xoxb-",
            _random("slack-team", 12, digits),
            "-",
            _random("slack-bot", 13, digits),
            "-",
            _random("slack", 24),
        ),
        "STRIPE_SECRET_KEY": ("sk_live_", _random("stripe", 24)),
        "TWILIO_API_KEY": ("SK", _random("twilio", 32, _HEX)),
    }


def _random(seed: str, length: int, alphabet: str = _ALNUM) -> Secret:
    noise = hashlib.shake_256(f"rulerent:{seed}".encode()).digest(length)
    return Secret("".join(alphabet[byte % len(alphabet)] for byte in noise))


def _web_json(claims: dict[str, str]) -> str:
    compact = json.dumps(claims, separators=(",", ":"))
    return base64.urlsafe_b64encode(compact.encode()).decode().rstrip("=")


def _armour(edge: str) -> str:
    return f"{'-' * 5}{edge} RSA PRIVATE KEY{'-' * 5}"
