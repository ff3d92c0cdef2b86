"""One hash for plain data."""

import hashlib
import json


def hash_of(value: object) -> str:
    """Stored keys rest on this, so its result never changes."""
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()


def digest(*parts: object) -> str:
    return hash_of(parts)
