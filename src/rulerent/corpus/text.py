"""A corpus file's bytes as text whose lines end in a line feed."""

import re
from pathlib import Path

from rulerent.core.limits import CORPUS_LINES, CORPUS_SIZE, Limit
from rulerent.corpus.source import Source
from rulerent.disk import reading

_SPREADSHEET = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
SAVE_AS_CSV = "this is a spreadsheet's own format, which is not read. Save the sheet as CSV (UTF-8)."


def read_text(path: Path, source: Source, limit: Limit = CORPUS_SIZE) -> str:
    data = reading.read_input(path, limit, source.name, "unreadable-corpus")
    CORPUS_LINES.check(data.count(b"\n"), source.name)
    return decode(data, source)


def decode(data: bytes, source: Source) -> str:
    if data.startswith(_SPREADSHEET):
        raise source.error(SAVE_AS_CSV, "bad-encoding")
    if data.startswith(b"{\\rtf"):
        raise source.error("this is rich text (RTF). Save it as plain text.", "bad-encoding")
    if data.startswith(b"version https://git-lfs"):
        raise source.error("this is only a pointer to a file in Git LFS. Run `git lfs pull`.", "bad-syntax")
    # Unicode comes first because a detector scores text by how tidy it looks, and payloads are untidy
    # on purpose.
    try:
        text = reading.decode(data)
    except UnicodeDecodeError as error:
        text = _decode_legacy(data, source, line=data.count(b"\n", 0, error.start) + 1)
    text = text.removesuffix("\x1a")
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
