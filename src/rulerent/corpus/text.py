"""A corpus file's bytes as text whose lines end in a line feed."""

import json
import re

from rulerent.corpus.source import Source


def decode(data: bytes, source: Source) -> str:
    # Unicode comes first because a detector scores text by how tidy it looks, and payloads are untidy
    # on purpose. JSON's test tells UTF-8, -16 and -32 apart, with or without a byte-order mark.
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        text = _decode_legacy(data, source, line=data.count(b"\n", 0, error.start) + 1)
    text = text.lstrip("\ufeff").removesuffix("\x1a")
    if "\r" not in text:
        return text
    # In a file that has line feeds, a lone carriage return belongs to a payload.
    return re.sub(r"\r+\n|\r\Z", "\n", text) if "\n" in text else text.replace("\r", "\n")


def _decode_legacy(data: bytes, source: Source, line: int) -> str:
    from charset_normalizer import from_bytes

    as_utf8 = data.decode(errors="replace")
    # Any legacy encoding would garble the sound part of UTF-8 that has a few bad bytes.
    is_damaged = as_utf8.count("\ufffd") * 2 <= sum(not char.isascii() for char in as_utf8)
    matches = [] if is_damaged or b"\0" in data else list(from_bytes(data))
    if not matches:
        raise source.error(
            "this is not text in any one encoding, so payloads would be garbled. Save the file as UTF-8.",
            "bad-encoding",
            line,
        )
    # A few accents fit many code pages equally well, and this one is by far the most common.
    is_western = any("cp1252" in match.could_be_from_charset for match in matches)
    encoding = "cp1252" if is_western else matches[0].encoding
    source.warn(f"the file is not UTF-8 and is read as {encoding}. Save it as UTF-8 to be sure.", line)
    return data.decode(encoding)
