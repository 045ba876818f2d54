"""Which format some bytes are in, judged by content alone."""

import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE

from contigtools.errors import InputError
from contigtools.formats import InputFormat

_HEAD_BYTES = 2**16
_READABLE = "kern, table, TSV, MusicXML, MIDI, MEI and ABC are read"
_TEXT_SIGNS: tuple[tuple[InputFormat, str], ...] = (
    ("musicxml", r"(?s)\A\s*(?=<).*?<(!DOCTYPE )?score-(part|time)wise\b"),
    ("mei", r"(?s)\A\s*(?=<).*?<(!DOCTYPE )?(\w+:)?mei\b"),
    ("kern", r"(?m)^\*\*kern\b"),
    ("abc", r"(?m)\A%abc|^X: *\d+|^K: *[A-G]"),
    ("tsv", r"(?im)(^|[\t,;|])[ \"]*(onset|duration|pitch)\b"),
    ("kern", r"(?m)^(\*[-*M]|=\d)"),  # damaged: the reader says where
)


def starts_as_humdrum(data: bytes) -> bool:
    return data.removeprefix(BOM_UTF8).lstrip().startswith((b"!!", b"**"))


def humdrum_format(spines: bytes) -> InputFormat:
    """The format of the piece that has this line of exclusive interpretations."""
    return "table" if b"**kern" not in spines and b"**onset" in spines else "kern"


def recognise(data: bytes) -> InputFormat:
    """The format of a file that does not start as Humdrum."""
    if data.startswith(b"MThd") or data.startswith(b"RMIDdata", 8):
        return "midi"
    if data.startswith(b"PK\x03\x04"):
        return "musicxml"
    if data.startswith(b"%PDF"):
        raise InputError(f"a PDF holds pictures of notes, not notes; {_READABLE}")
    encoding = "utf-16" if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) else "utf-8-sig"
    head = data[:_HEAD_BYTES].decode(encoding, "replace").replace("\r", "\n")
    for format, sign in _TEXT_SIGNS:
        if re.search(sign, head):
            if format == "kern" and encoding == "utf-16":
                raise InputError("kern is not read in UTF-16: save it as UTF-8")
            return format
    raise InputError(f"not a score, nor a table with onset, duration and pitch; {_READABLE}")
