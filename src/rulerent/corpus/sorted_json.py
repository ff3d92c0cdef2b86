"""The JSON that a case's hashes are made of."""

import json
from json.encoder import encode_basestring_ascii

_ENCODER = json.JSONEncoder(sort_keys=True, default=str)


def sorted_json(value: object) -> str:
    """Exactly `json.dumps(value, sort_keys=True, default=str)`, and much sooner for a string or None."""
    if value is None:
        return "null"
    return encode_basestring_ascii(value) if isinstance(value, str) else _ENCODER.encode(value)
