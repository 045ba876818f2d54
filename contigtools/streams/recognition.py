"""Which format some bytes are in, judged by content alone."""

import re
from codecs import BOM_UTF8

from contigtools.errors import InputError
from contigtools.formats import InputFormat
from contigtools.music.text import marked_encoding

_HEAD_BYTES = 2**16
_READABLE = "kern, table, TSV, MusicXML, MIDI, MEI and ABC are read"
_TEXT_SIGNS: tuple[tuple[InputFormat, str], ...] = (
    ("musicxml", r"(?s)\A\s*(?=<).*?<(!DOCTYPE )?score-(part|time)wise\b"),
    ("mei", r"(?s)\A\s*(?=<).*?(<(!DOCTYPE )?(\w+:)?mei\b|music-encoding\.org/ns/mei)"),
    ("kern", r"(?m)^\*\*kern\b"),
    ("abc", r"(?m)\A%abc|^X: *\d+|^K: *[A-G]"),
    ("tsv", r"(?im)(^|[\t,;|])[ \"]*(# )?(onset|duration|pitch|mc_onset|start(_| ?time|[\t,;]))"),
    ("kern", r"(?m)^(\*[-*M]|=\d)"),  # damaged: the reader says where
)


def starts_as_humdrum(data: bytes) -> bool:
    return data.removeprefix(BOM_UTF8).lstrip().startswith((b"!!", b"**"))


def humdrum_format(spines: bytes) -> InputFormat:
    """The format of the piece that has this line of exclusive interpretations."""
    return "table" if b"**kern" not in spines and b"**onset" in spines else "kern"


def declares_encoding(data: bytes, format: InputFormat) -> bool:
    """Whether the file names its encoding in a way that the format's reader follows."""
    if format == "abc":
        return b"abc-charset" in data and bool(re.search(rb"(?m)^(%%|I:) *abc-charset", data))
    is_declared = marked_encoding(data) or re.match(rb"PK|<\?xml[^>]*encoding", data)
    return format in ("musicxml", "mei") and bool(is_declared)


def recognise(data: bytes, encoding: str | None = None) -> InputFormat:
    """The format of a file that does not start as Humdrum."""
    if data.startswith(b"MThd") or data.startswith(b"RMIDdata", 8):
        return "midi"
    if data.startswith(b"PK\x03\x04"):
        return "musicxml"
    if data.startswith(b"%PDF"):
        raise InputError(f"a PDF holds pictures of notes, not notes; {_READABLE}")
    head = data[:_HEAD_BYTES].decode(marked_encoding(data) or encoding or "utf-8", "replace")
    head = head.removeprefix("\ufeff").replace("\r", "\n")
    for format, sign in _TEXT_SIGNS:
        if re.search(sign, head):
            return format
    raise InputError(f"not a score, nor a table with onset, duration and pitch; {_READABLE}")
