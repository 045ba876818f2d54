"""From bytes to XML elements, safely: nothing is fetched, expanded or written to disk."""

from __future__ import annotations

import re
from collections.abc import Iterator
from io import BytesIO
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser
from xml.parsers import expat

from contigtools.errors import InputError
from contigtools.formats.musicxml.vocabulary import CONTAINER
from contigtools.limits import MAX_BYTES

CHUNK = 2**16
_MAX_CONTAINER_BYTES = 2**20
_DECLARED = re.compile(
    rb"""<\?xml\s[^>]{0,100}?encoding\s*=\s*["']((?!utf-?(?:8|16))[\w.:-]+)""", re.I
)


class _RootReached(Exception):
    """Ends the check of a prolog."""


def _in_unicode(data: bytes) -> bytes:
    """The document in UTF-8 if it declares an older encoding: expat reads only some of those."""
    declared = _DECLARED.match(data)
    if not declared:
        return data
    encoding, body = declared[1].decode(), data[declared.end() :]
    try:
        return data[: declared.start(1)] + b"UTF-8" + body.decode(encoding).encode()
    except LookupError:
        raise InputError(f"the XML declares an unknown encoding, {encoding[:40]!r}", 1) from None
    except UnicodeError as error:
        line = body.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(f"the text is not in its declared encoding, {encoding}", line) from None


def refuse_entities(data: bytes) -> None:
    """Refuse a document that declares entities: they can expand without bound or name files."""

    def refuse(*_: object) -> None:
        raise InputError("XML entity declarations are not allowed", parser.CurrentLineNumber)

    def stop(*_: object) -> None:
        raise _RootReached

    parser = expat.ParserCreate()
    parser.EntityDeclHandler = refuse
    parser.StartElementHandler = stop
    try:
        parser.Parse(data, True)
    except _RootReached:
        pass
    except expat.ExpatError as error:
        raise _malformed(error.code, error.lineno) from None
    except InputError:
        raise
    except (LookupError, ValueError):
        raise InputError("the XML's encoding is not supported; save it as UTF-8", 1) from None


def growing_root(data: bytes) -> Iterator[tuple[Element, bool]]:
    """Yield the root after each chunk, and whether it is whole, so that callers can prune it."""
    data = _in_unicode(data)
    refuse_entities(data)
    builder = TreeBuilder()
    holder = builder.start("document", {})
    parser = XMLParser(target=builder)
    try:
        for start in range(0, len(data), CHUNK):
            parser.feed(data[start : start + CHUNK])
            if len(holder):
                yield holder[0], False
        parser.close()
    except ParseError as error:
        raise _malformed(error.code, error.position[0]) from None
    yield holder[0], True


def parse(data: bytes) -> Element:
    """The root of a small document."""
    return list(growing_root(data))[-1][0]


def unpack(data: bytes) -> bytes:
    """The score inside a compressed (.mxl) file; other data as it is."""
    if not data.startswith(b"PK"):
        return data
    import zipfile
    import zlib

    def member(name: str, limit: int) -> bytes:
        if name not in archive.namelist():
            raise InputError(f"not a MusicXML archive: it holds no {name[:80]!r}")
        entry = archive.getinfo(name)
        if entry.file_size > limit:
            raise InputError(f"the archive unpacks to more than {limit // 2**20} MB")
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError("a MusicXML archive must be stored or deflated")
        with archive.open(entry) as file:
            return file.read(entry.file_size + 1)  # with a size, a false header cannot fill memory

    try:
        archive = zipfile.ZipFile(BytesIO(data))
        score = parse(member(CONTAINER, _MAX_CONTAINER_BYTES)).find(".//{*}rootfile")
        if score is None:
            raise InputError(f"not a MusicXML archive: {CONTAINER} names no score")
        return member(score.get("full-path", ""), MAX_BYTES)
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
        raise InputError("the archive is damaged, cut short or encrypted") from None


def _malformed(code: int, line: int) -> InputError:
    cause = expat.ErrorString(code)
    if cause in (expat.errors.XML_ERROR_NO_ELEMENTS, expat.errors.XML_ERROR_UNCLOSED_TOKEN):
        cause = "the file is cut short"
    return InputError(f"invalid XML: {cause}", line)
