"""The git repository of a copy. Hooks ask git for the project's root and branch; one empty commit answers."""

import hashlib
import zlib
from pathlib import Path


def _stored(kind: str, body: str) -> tuple[str, bytes]:
    content = f"{kind} {len(body)}\0{body}".encode()
    return hashlib.sha1(content, usedforsecurity=False).hexdigest(), zlib.compress(content)


_AUTHOR = "rulerent <> 1600000000 +0000"
_TREE = _stored("tree", "")
_COMMIT = _stored("commit", f"tree {_TREE[0]}\nauthor {_AUTHOR}\ncommitter {_AUTHOR}\n\nStart\n")


def create_repository(root: Path) -> None:
    (root / ".git/refs").mkdir(parents=True, exist_ok=True)
    for name, content in (_TREE, _COMMIT):
        path = root / ".git/objects" / name[:2] / name[2:]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def checked_out(branch: str) -> dict[str, bytes]:
    """The files that put the repository on this branch."""
    return {
        ".git/HEAD": f"ref: refs/heads/{branch}\n".encode(),
        ".git/packed-refs": f"{_COMMIT[0]} refs/heads/{branch}\n".encode(),
    }
