"""The flags that spread a sweep over machines."""

from argparse import ArgumentParser
from pathlib import Path


def add_spreading(parser: ArgumentParser) -> None:
    parser.add_argument("--shard", metavar="K/N", help="run the Kth of N shares, for `merge` to join")
    parser.add_argument("--cluster", metavar="ADDRESS", help="run the trials on this Dask scheduler")


def add_merge(parser: ArgumentParser) -> None:
    parser.add_argument("shards", nargs="*", metavar="FILE", type=Path, help="a shard, or a folder of them")
