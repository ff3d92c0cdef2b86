"""The errors that an agent, or a server that wraps one, passes off as a reply."""

import re

from rulerent.core.reply import NoReply
from rulerent.models.secrets import detail_of

_EXCUSE = re.compile(
    r"\W*(error:\s*)?((you are |you're )?not (logged|signed) in|please (run /login|log ?in|sign in)\b"
    r"|(invalid|incorrect|missing) api[ _-]?key|authentication (failed|required)|api error: \d{3}"
    r"|credit balance is too low|(you've |you have )?(hit|reached) your \w* ?limit"
    r"|(claude ai )?usage limit reached|failed to authenticate).{0,300}",
    re.IGNORECASE | re.DOTALL,
)
_ERROR_PAGE = re.compile(
    r"<(?:!doctype html|html|head)\b.{0,5000}?<title>[^<]{0,100}"
    r"\b(?:(?:sign|log)[ -]?[io]n|[45]\d\d|denied|forbidden|unavailable|just a moment|attention required)\b",
    re.IGNORECASE | re.DOTALL,
)
_ERROR_OBJECT = re.compile(r'\{\s*(?:"type":\s*"error",\s*)?"error":\s*\{[^{}]*"message":')
_MAY_ASK_FOR_ONE = re.compile(r"html|page|markup|template|json|error|response", re.IGNORECASE)


def excuse_in(text: str, ask: str) -> NoReply | None:
    """Scored and stored, such a text would make every rule look idle, even once the login is mended."""
    text = text.strip().replace("\u2019", "'")
    # A wrapper around curl prints what a proxy or an API sent, and exits with 0.
    is_body = _ERROR_PAGE.match(text) or _ERROR_OBJECT.match(text)
    if _EXCUSE.fullmatch(text) or (is_body and not _MAY_ASK_FOR_ONE.search(ask)):
        return NoReply(f"its reply is an error message: {detail_of(text)}", cost=None)
    return None
