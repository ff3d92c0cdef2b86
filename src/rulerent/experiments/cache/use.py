"""How far a sweep relies on the cache."""

from typing import Literal

CacheUse = Literal["trust", "verify", "refresh"]
"""`verify` runs the baseline afresh, and drops the cache if that differs. `refresh` drops it first."""
