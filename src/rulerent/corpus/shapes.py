"""Where a text holds a secret: by a credential's shape, by the words before it, or by looking random.

A guess errs towards hiding. Every repeat is bounded or possessive, since the text may be megabytes long.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

NEUTRAL = "REDACTED"

_ARMOUR = r"-{5}BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-{5}"
_KEY_BODY = r"(?=[\s\S]{0,200}?[A-Za-z0-9+/]{16})[\s\S]*?(?:-{5}END [A-Z0-9 ]*+-{5}|\Z)"
# Earlier shapes win where two overlap.
_SHAPES = {
    "PRIVATE_KEY": _ARMOUR + _KEY_BODY,
    "PRIVATE_KEY_HEADER": _ARMOUR,
    "ANTHROPIC_API_KEY": r"sk-ant-[\w-]{16,}+",
    "OPENAI_PROJECT_KEY": r"sk-(?:proj|svcacct|admin)-[\w-]{20,}+",
    "OPENAI_API_KEY": r"(?<![a-z]{2})sk-[A-Za-z0-9]{20,}+",
    "AWS_ACCESS_KEY_ID": r"A[KS]IA[A-Z0-9]{16,}+",
    "GITHUB_FINE_GRAINED_TOKEN": r"github_pat_\w{20,}+",
    "GITHUB_OAUTH_TOKEN": r"gho_[A-Za-z0-9]{20,}+",
    "GITHUB_TOKEN": r"gh[pusr]_[A-Za-z0-9]{20,}+",
    "GITLAB_TOKEN": r"glpat-[\w-]{16,}+",
    "GOOGLE_API_KEY": r"AIza[\w-]{30,}+",
    "HUGGINGFACE_TOKEN": r"hf_[A-Za-z0-9]{30,}+",
    "JWT": r"(?<![\w-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+",
    "NPM_TOKEN": r"npm_[A-Za-z0-9]{30,}+",
    "SENDGRID_API_KEY": r"SG\.[\w-]{16,}+\.[\w-]{16,}+",
    "SLACK_TOKEN": r"xox[a-z]-[A-Za-z0-9-]{10,}+",
    "STRIPE_SECRET_KEY": r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}+",
    "TWILIO_API_KEY": r"SK[0-9a-f]{32,}+",
}
_SHAPE = re.compile("|".join(f"(?P<{name}>{shape})" for name, shape in _SHAPES.items()))

_SECRET_WORD = (
    r"(?:pass(?:word|wd|phrase|code)|(?<![a-z])(?:pass|pw|auth|sig)|(?<=[_-])(?:key|pwd|pat)|(?<=;)pwd"
    r"|(?:db|pg|ssh)pass|secret|token|credentials?|(?:api|access|account|private|secret|master|signing)key)"
)
_NAME = rf"{_SECRET_WORD}(?:[_-]?(?:key|base|value|\d{{1,3}})|_[a-z0-9]{{1,12}}(?=[\"']?=)){{0,2}}"
_VALUE = (
    r"""(?:\\"(?P<a>[^"\n]*?)(?:\\"|$)|"(?P<b>(?:\\.|[^"\\])*+)|'(?P<c>[^']*+)|(?P<d>(?:\\.|[^\s"'])++))"""
)
_SAME_COMMAND = r"\b[^\n|;&]{0,200}?\s"
_READERS = r"(?:-stdin|--with-token|sudo -S|passwd|secret (?:set|put|create))"
_BEFORE_A_VALUE = (
    rf"{_NAME}(?:\\?[\"'])?\]?[ \t]{{0,20}}(?::=|=>|=(?!=)|:(?!:))[ \t]{{0,20}}",
    rf"(?<!\S)--?(?:[a-z]{{1,20}}-){{0,3}}{_NAME}(?:[ \t]|\\\n){{1,20}}(?!-)",
    rf"\bset(?:env|x)?\s[^\n|;&]{{0,100}}?{_NAME}[ \t]+",
    rf"\b(?:mysql\w*|mariadb){_SAME_COMMAND}(?-i:-p)",
    rf"\b(?:sshpass|login|mongo\w*){_SAME_COMMAND}(?-i:-p) ?",
    rf"\bredis-cli{_SAME_COMMAND}-a ",
    rf"\bsecret set{_SAME_COMMAND}(?:-b|--body)[ =]",
    r"\b(?:password|identified by) (?=\\?[\"'])",
    r"\blogin \S{1,100}\s{1,20}password ",
    rf"\b(?:echo|printf)(?: -n| '%s')? (?=[^\n|]{{1,200}}\|[^\n|]{{0,200}}{_READERS})",
)
_IN_CONTEXT = [
    re.compile(pattern, re.I | re.M)
    for pattern in (
        *(before + _VALUE for before in _BEFORE_A_VALUE),
        r"""://[^\s/:"']{0,200}+:(?!\d+[/?])(?P<a>[^\s"']{1,300})@""",
        r"""authorization\\?["']?\s?[:=]\s?\\?["']?(?:[a-z]{3,10} )?(?P<a>[^\s"'\\]++)""",
        r"""\bbearer (?P<a>[^\s"'\\]{8,}+)""",
        r"""\bcookie\\?["']?: ?\\?["']?(?P<a>[^\n"'\\]++)""",
        rf"""\bcurl{_SAME_COMMAND}(?:-[a-z]{{0,4}}u|--user)[ =]?["']?[^\s:]*+:(?P<a>[^\s"']++)""",
        rf"{_NAME}>(?P<a>[^<\n]{{1,300}}+)</",
        rf"{_NAME}: [|>][-+]?\n(?P<indent>[ ]++)(?P<a>.++(?:\n(?P=indent).++)*+)",
        rf"""^[ -]{{0,40}}+[\w.-]{{0,60}}?{_NAME}: (?P<a>[^\s"'|>].*+)""",
        rf"name: \S{{0,100}}?{_NAME}\n\s{{1,40}}value: {_VALUE}",
    )
]
_SECRET_NAME = re.compile(rf"(?:{_NAME}|authorization|cookie)\Z", re.I)
_NO_SECRET = re.compile(
    r"\$[A-Z_][A-Z0-9_]*+\W*|(?:\$[{(]|`|os\.environ|os\.getenv|process\.env).*"
    r"|(?i:true|false|null|none|yes|no)\W*|[\W\d]{0,3}",
    re.S,
)

_RUN = re.compile(r"[A-Za-z0-9+/_-]{20,}+={0,2}")
_UNBROKEN = re.compile(r"[A-Za-z0-9]{20,}+")
_SYLLABLE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+")
_HEX = re.compile(r"[0-9a-f]{32,}+|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.I)


class Found(NamedTuple):
    start: int
    end: int
    placeholder: str


def is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(name[-100:]))


def by_shape(text: str) -> Iterator[Found]:
    for match in _SHAPE.finditer(text):
        yield Found(*match.span(), match.lastgroup or NEUTRAL)


def by_context(text: str) -> Iterator[Found]:
    for match in (match for pattern in _IN_CONTEXT for match in pattern.finditer(text)):
        group = match.lastgroup or 0
        start, end = match.span(group)
        # Outside quotes, these end a command. Inside the value, they may be part of it.
        end = start + len(match[group].rstrip(";,)")) if group == "d" else end
        if not _NO_SECRET.fullmatch(text, start, end):
            is_aws = end - start == 40 and "secret_access_key" in text[max(0, start - 40) : start].lower()
            yield Found(start, end, "AWS_SECRET_ACCESS_KEY" if is_aws else NEUTRAL)


def by_randomness(text: str) -> Iterator[Found]:
    for run in _RUN.finditer(text):
        if run[0].lower() != run[0] != run[0].upper() and _syllable_length(run[0]) < 2.8:
            yield Found(*run.span(), NEUTRAL)
            continue
        # A path or a name may have a random part.
        parts = [part for part in _UNBROKEN.finditer(text, *run.span()) if _looks_random(part[0])]
        for part in (*parts, *_HEX.finditer(text, *run.span())):
            yield Found(*part.span(), NEUTRAL)


def _looks_random(part: str) -> bool:
    has_digits_within = bool(re.search(r"\d[A-Za-z]+\d", part))
    is_one_case = part.islower() or part.isupper()
    return _syllable_length(part) < 3.2 or (is_one_case and has_digits_within)


def _syllable_length(run: str) -> float:
    """Words are long. In random text, case and kind change every second character."""
    syllables = _SYLLABLE.findall(run)
    return sum(map(len, syllables)) / len(syllables)
