"""The flags that spread a sweep over cores and machines."""

import re
from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path

from rulerent.cli.model_flags import Flags


def add_jobs(parser: Flags) -> None:
    parser.add_argument("--jobs", "-j", metavar="N", type=int, help="trials at once (default: one a core)")


def add_spreading(parser: Flags) -> None:
    parser.add_argument(
        "--shard", metavar="K/N", type=_shard, help="run the Kth of N shares, for `merge` to join"
    )
    parser.add_argument(
        "--output", "-o", metavar="FILE", type=Path, help="where the shard goes (default: .rulerent/shards/)"
    )
    parser.add_argument("--cluster", metavar="ADDRESS", help="run the trials on this Dask scheduler")


def add_merge(parser: ArgumentParser) -> None:
    parser.add_argument(
        "shards",
        nargs="*",
        metavar="FILE",
        type=Path,
        help="a shard, or a folder of them (default: .rulerent/shards/)",
    )


def _shard(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"([0-9]{1,9})/([0-9]{1,9})", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise ArgumentTypeError(f"{text!r} names no shard; write K/N with K from 1 to N, such as 1/3")
    return int(found[1]), int(found[2])
