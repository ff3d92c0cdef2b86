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


def excuse_in(text: str) -> NoReply | None:
    """Scored and stored, such a text would make every rule look idle, even once the login is mended."""
    if _EXCUSE.fullmatch(text.strip().replace("\u2019", "'")):
        return NoReply(f"its reply is an error message: {detail_of(text)}", cost=None)
    return None
