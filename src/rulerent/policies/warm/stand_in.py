"""The text that is put in the place of a hook's script while its Python starts.

So the hook's own command starts the server, with its own interpreter, options, environment and arguments.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from rulerent.policies.warm import guest
from rulerent.policies.warm.launch import NotForkable
from rulerent.policies.warm.libraries import leading_imports

_FOR_LAUNCHERS = re.compile(rb"(?m)\A#!.*\n|^# /// script\r?\n(?:#.*\n)+")
"""The shebang, and the dependencies that uv reads."""
_START = """\
import sys
usual_modules = set(sys.modules)
package = sys.modules["_rulerent_guest"] = type(sys)("_rulerent_guest")
package.__path__ = [folder]
__import__("_rulerent_guest.server")
package.server.serve(main, usual_modules, libraries, scratch)
"""


@dataclass(frozen=True)
class StandIn:
    script: str
    header: bytes
    libraries: list[str]

    def text(self, scratch: Path) -> bytes:
        """It defines no name, since its module becomes the hook's."""
        names = {"folder": guest.__path__[0], "libraries": self.libraries, "scratch": str(scratch)}
        return self.header + f"\nexec({_START!a}, dict({names!a}, main=globals()))\n".encode()

    def suits(self, content: bytes | None) -> bool:
        """Whether this version of the script would be started in the same way."""
        return content is not None and _header(content) == self.header


def stand_in_for(root: Path, script: str) -> StandIn:
    try:
        content = (root / script).read_bytes()
        # Python is stricter with a script that it opens itself than with bytes that it is given.
        is_text = "\0" not in content.decode()
    except (OSError, UnicodeError):
        is_text = False
    if not is_text:
        raise NotForkable("its script is not UTF-8 text")
    return StandIn(script, _header(content), leading_imports(root / script))


def _header(content: bytes) -> bytes:
    if b"# /// script" not in content:
        return content[: content.find(b"\n") + 1] if content.startswith(b"#!") else b""
    return b"".join(_FOR_LAUNCHERS.findall(content))
