"""Whether the user demands the sandbox. A cloned repository writes its own rulerent.toml, but not this."""

import os

SANDBOX_VARIABLE = "RULERENT_SANDBOX"


def user_demands_sandbox() -> bool:
    """A value that is mistyped errs on the safe side."""
    return os.environ.get(SANDBOX_VARIABLE, "") not in ("", "0")
