"""Fuzzes the parsers that tests/properties/targets.py lists. Input is only parsed, never run."""

import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "tests"))
