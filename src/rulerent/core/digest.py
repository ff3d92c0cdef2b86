"""One hash for plain data."""

import hashlib
import json


def digest(*parts: object) -> str:
    """Stored keys rest on this, so its result never changes."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()
