"""Users' text: to and from bytes, and made safe to show.

A byte that is not UTF-8 is held as a lone surrogate, as Python holds it in a file's name, and is
written as the same byte again. Where it cannot be, it is spelled out: \\xe9.
"""

import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE, BOM_UTF32_BE, BOM_UTF32_LE, iterdecode
from collections.abc import Iterable, Iterator

from contigtools.errors import InputError

_MARKS = {
    BOM_UTF8: "utf-8",
    BOM_UTF32_LE: "utf-32",  # it starts like the next
    BOM_UTF16_LE: "utf-16",
    BOM_UTF32_BE: "utf-32",
    BOM_UTF16_BE: "utf-16",
}
_STRAY_BYTE = "[\udc80-\udcff]"
# All but tab and line feed; and the surrogates that stand for no byte.
_CONTROL = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udc7f\udd00-\udfff]"


def decoded(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def encoded(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def marked_encoding(data: bytes) -> str | None:
    """The encoding that a byte-order mark declares."""
    return next((name for mark, name in _MARKS.items() if data.startswith(mark)), None)


def in_utf8(blocks: Iterable[bytes], encoding: str | None) -> Iterator[bytes]:
    """Text in that encoding as UTF-8, a block at a time. Without an encoding, as it is."""
    if encoding in (None, "utf-8"):
        yield from blocks
        return
    try:
        yield from map(encoded, iterdecode(blocks, encoding, "surrogateescape"))
    except UnicodeError:
        raise InputError(f"the text is not in {encoding}") from None


def check_encoding(name: str | None) -> str | None:
    try:
        "a".encode(name or "utf-8")
    except (LookupError, ValueError):
        cause = f"no encoding named {name!r}; examples are latin1, cp1251 and shift_jis"
        raise InputError(cause) from None
    return name


def without_controls(text: str) -> str:
    """Control characters spelled out, save the tab and the line feed."""
    return re.sub(_CONTROL, _spelled, text)


def harmless(text: str) -> str:
    """One field of one line, for a format that keeps stray bytes."""
    if text.isprintable():
        return text
    return without_controls(text).replace("\t", " ").replace("\n", "\\x0a")


def as_unicode(text: str) -> str:
    return text if text.isascii() else re.sub(_STRAY_BYTE, _spelled, text)


def printable(text: str) -> str:
    """One line of valid Unicode that cannot steer a terminal."""
    return as_unicode(harmless(text))


def for_terminal(data: bytes) -> bytes:
    """Stray bytes are spelled out where a terminal may take them for control characters."""
    return encoded(re.sub("[\x80-\x9f\udc80-\udc9f]", _spelled, decoded(data)))


def encoding_notices(*texts: str) -> list[str]:
    """What to tell the user when these texts go into a format that must be valid Unicode."""
    has_strays = any(not text.isascii() and re.search(_STRAY_BYTE, text) for text in texts)
    notice = "bytes that are not UTF-8 are spelled out, as in \\xe9; name the source's --encoding"
    return [notice] * has_strays


def _spelled(match: re.Match[str]) -> str:
    code = ord(match[0])
    return f"\\x{code & 0xFF:02x}" if code < 0x100 or 0xDC80 <= code <= 0xDCFF else f"\\u{code:04x}"
