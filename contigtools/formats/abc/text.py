"""Turns an ABC file into fields and lines of music, and undoes the escapes in its text."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from typing import NamedTuple

from contigtools.errors import InputError

_CHARSET = re.compile(rb"(?:^|(?<=[\r\n]))(?:%%|I:) *abc-charset[ \t]+([!-$&-~]+)")
_FIELD = re.compile(r"(?![A-Ga-gxz]:[|:\]])([A-Za-z+]):(.*)")  # "A:|" is a note and a repeat sign
_BEFORE_COMMENT = re.compile(r"(?:[^%\\]+|\\.?)*+")
_BROKEN = re.compile(r"[A-Ga-gz,'\]/(]\n[0-9/,']|[0-9]\n/|\|\n([1-9]|:[^|:])|[_^]\n[A-Ga-g]")
_ACCENTS = dict(
    zip(
        "`'^~\"=.cuvH;o",
        "\u0300\u0301\u0302\u0303\u0308\u0304\u0307\u0327\u0306\u030c\u030b\u0328\u030a",
        strict=True,
    )
)
_LETTERS = dict(
    zip(
        ["ss", "AE", "ae", "OE", "oe", "AA", "aa", "/O", "/o", "/L", "/l", "DH", "dh", "TH", "th"],
        "ßÆæŒœÅåØøŁłÐðÞþ",
        strict=True,
    )
)
_ESCAPE = (
    r"\\(?:u(?P<code>(?![dD][89a-fA-F])[0-9a-fA-F]{4})|(?P<octal>[23][0-7]{2})"
    rf"|(?P<letter>{'|'.join(_LETTERS)})|(?P<accented>[{''.join(_ACCENTS)}][A-Za-z])"
    r"|(?P<space>[nt])|(?P<plain>\W))|(?P<entity>&#?\w{1,9};)"
)


class TuneLine(NamedTuple):
    number: int
    field: str  # its letter, "I" for a %% directive too; "" for music, free text or an empty line
    text: str


def decoded(data: bytes) -> str:
    """The text in the charset that the file declares, or else in UTF-8."""
    data = data.removeprefix(BOM_UTF8)
    declared = _CHARSET.search(data) if b"abc-charset" in data else None
    charset = declared[1].decode() if declared else "utf-8"
    try:
        return data.decode(charset, "surrogateescape")
    except (LookupError, UnicodeError):
        line = data.count(b"\n", 0, declared.start() if declared else 0) + 1
        raise InputError(f"abc-charset: ABC cannot be read as {charset[:40]!r}", line) from None


def lines_of(text: str) -> Iterator[TuneLine]:
    """Lines without their comments. A continued field is one line, and so is music that a mail
    program has broken within a note or a barline."""
    first, pieces = TuneLine(0, "%", ""), [""]
    for line in _bare_lines(text):
        continued = line.field == first.field == "w" and pieces[-1].endswith("\\")
        if first.field and (continued or line.field == "+"):
            pieces[-1:] = pieces[-1].removesuffix("\\"), " " + line.text
        elif not (first.field or line.field) and _BROKEN.match(
            f"{pieces[-1][-1:]}\n{line.text[:2]}"
        ):
            pieces.append(line.text)
        else:
            yield TuneLine(first.number, first.field, "".join(pieces))
            first, pieces = line, [line.text]
    yield TuneLine(first.number, first.field, "".join(pieces))


def _bare_lines(text: str) -> Iterator[TuneLine]:
    block_end = ""  # of typeset text, PostScript and the like
    for number, line in enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1):
        line = line.strip()
        if block_end:
            block_end = "" if line.startswith(block_end) else block_end
            continue
        if block := re.match(r"%%begin(text|ps|svg|ml|js)", line):
            block_end, opened = "%%end" + block[1], number
            continue
        if line.startswith("%%"):
            line = "I:" + line[2:]
        elif line.startswith(("%", "#")):
            continue
        if "%" in line and (kept := _BEFORE_COMMENT.match(line)):
            line = kept[0].rstrip()
        field = _FIELD.match(line)
        yield TuneLine(number, field[1], field[2].strip()) if field else TuneLine(number, "", line)
    if block_end and "|" in text.split("\n", opened)[-1]:
        raise InputError(f"{block_end} is missing, so the music below would be text", opened)


def unescaped(text: str) -> str:
    r"""Text on one line, with "\'e", "\u00e9" and "&eacute;" as "é"."""
    if "\\" in text or "&" in text:
        text = re.sub(_ESCAPE, _character, text)
    return " ".join(text.split())


def _character(escape: re.Match[str]) -> str:
    from html import unescape
    from unicodedata import normalize

    kind = escape.lastgroup or ""
    text = escape[kind]
    if kind in ("code", "octal"):
        return chr(int(text, 16 if kind == "code" else 8))
    if kind == "accented":
        return normalize("NFC", text[1] + _ACCENTS[text[0]])
    return " " if kind == "space" else _LETTERS.get(text) or unescape(text)
