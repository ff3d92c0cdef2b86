"""The latest verdict of each rule, for `report`, `prune` and `gate`."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from rulerent.core.errors import InputError, newer_format
from rulerent.core.receipt import Receipt
from rulerent.disk.locks import lock
from rulerent.disk.writing import write_file
from rulerent.store.folder import FOLDER_NAME, make_state_folder, state_path

VERSION = 1
_NAME = "receipts.json"
_SHOWN = f"{FOLDER_NAME}/{_NAME}"
Receipts = dict[tuple[str | None, str], Receipt]
"""By policy and id."""


def read_receipts(root: Path) -> Receipts:
    path = state_path(root, _NAME)
    try:
        if not path.is_file():
            return {}
        document = json.loads(path.read_bytes())
        if document["format"] > VERSION:
            raise newer_format(document["format"], VERSION, slug="newer-store", file=_SHOWN)
        receipts = msgspec.convert(document["receipts"], list[Receipt])
    except (OSError, ValueError, TypeError, LookupError, RecursionError) as error:
        message = f"it cannot be read ({error}). Delete it, and run `rulerent ablate` again."
        raise InputError(message, slug="bad-store", file=_SHOWN) from None
    return {(receipt.policy, receipt.id): receipt for receipt in receipts}


def write_receipts(root: Path, receipts: Iterable[Receipt]) -> None:
    make_state_folder(root)
    document = {"format": VERSION, "receipts": list(receipts)}
    write_file(state_path(root, _NAME), json.dumps(document, default=vars))


@contextmanager
def updating_receipts(root: Path) -> Iterator[Receipts]:
    """To be changed in place. Runs take turns here, or one would write over what another has just added."""
    make_state_folder(root)
    turn = os.open(state_path(root, f"{_NAME}.lock"), os.O_RDWR | os.O_CREAT, 0o666)
    try:
        lock(turn, wait=True)
        receipts = read_receipts(root)
        yield receipts
        write_receipts(root, receipts.values())
    finally:
        os.close(turn)
