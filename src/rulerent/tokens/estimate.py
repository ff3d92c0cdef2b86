"""A token count without a tokenizer."""

import math

_BYTES_A_TOKEN = 3.0


def estimate_tokens(text: str) -> int:
    """A rough size. Counting UTF-8 bytes gives other scripts the greater weight that tokenizers give them."""
    return math.ceil(len(text.encode(errors="replace")) / _BYTES_A_TOKEN)
