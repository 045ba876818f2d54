"""Files and pipes cut into pieces, each handed on as soon as its end is seen."""

import os
import re
import sys
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from functools import partial
from io import BufferedIOBase
from itertools import chain, pairwise
from typing import NamedTuple, cast

from contigtools.errors import InputError
from contigtools.formats import NO_HINTS, Hints, InputFormat, TimeUnit
from contigtools.limits import MAX_BYTES
from contigtools.music.piece import Piece
from contigtools.music.text import decoded, harmless, in_utf8, marked_encoding, printable
from contigtools.streams import reading
from contigtools.streams.names import names_of
from contigtools.streams.recognition import (
    declares_encoding,
    humdrum_format,
    recognise,
    starts_as_humdrum,
)

SEGMENT = b"!!!!SEGMENT"
FAILED = b"!!!!FAILED: "  # with a name, it stands in a stream for a piece that was refused

_BLOCK_BYTES = 2**16
_OPENING = re.compile(rb"\n(?:\xef\xbb\xbf)?(\*\*|!!!!SEGMENT)")
_LONGEST_OPENING = 15
# The end of one file, where another of its kind follows.
_SEAMS = {
    "midi": rb"\xff\x2f\x00[\0\x1a\r\n]*(?=MThd\0\0\0\x06)",
    "mxl": rb"(?s)PK\x05\x06.{16}\0\0(?=PK\x03\x04)",
    "xml": rb"</(?:score-partwise|score-timewise|mei)>\s*(?=\xef|<\?xml |<!DOCTYPE|<score-|<mei)",
}


class Source(NamedTuple):
    """One piece, as a rule still unparsed so that a worker can do that."""

    file: str
    name: str
    content: tuple[InputFormat, bytes] | Piece | InputError
    lines_before: int = 0
    last: bool = True
    encoding: str | None = None  # of the texts within binary content

    def read(self) -> Piece:
        if isinstance(self.content, Piece):
            return self.content
        if isinstance(self.content, InputError):
            raise self.content
        format, data = self.content
        try:
            piece = reading.read(data, self.name, format, self.encoding)[0]
        except InputError as error:
            line = error.line and error.line + self.lines_before
            raise InputError(error.cause, line, self.file) from None
        piece.unvoiced_line += self.lines_before if piece.unvoiced_line else 0
        return piece

    def locate(self, error: InputError) -> InputError:
        """The error with this piece's file, and its name where the file's does not tell it."""
        name = printable(self.name)
        named = self.file.endswith(name) or name in printable(error.cause)
        cause = error.cause if named else f"{error.cause} (in {name})"
        return InputError(cause, error.line, error.file or self.file)


def sources(
    paths: Sequence[str], format: InputFormat | None = None, hints: Hints = NO_HINTS
) -> Iterator[Source]:
    """The pieces of the files, `-` being standard input. A bad file gives a source that raises."""
    titles = names_of(paths)
    for number, path in enumerate(paths, 1):
        file, title = "stdin" if path == "-" else printable(path), titles[path]
        last_file = number == len(paths)
        try:
            with open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-") as f:
                for source in cut(cast(BufferedIOBase, f), file, format, hints, title):
                    yield source._replace(last=source.last and last_file)
        except OSError as error:
            cause = os.strerror(error.errno or 0).lower()
            yield Source(file, title, InputError(cause, file=file), last=last_file)


def cut(
    stream: BufferedIOBase,
    file: str,
    format: InputFormat | None = None,
    hints: Hints = NO_HINTS,
    title: str = "",
) -> Iterator[Source]:
    """The pieces of one open file; always at least one source.

    Messages call it `file`, and results `title`. `hints` hold unless the file says otherwise.
    """
    title = title or file
    try:
        head = stream.read(_LONGEST_OPENING)
        if not head:
            hint = "; did an earlier command fail?" if file == "stdin" else ""
            raise InputError(f"empty input{hint}", 1)
        encoding = marked_encoding(head) or hints.encoding
        if format in ("kern", "table") or (not format and starts_as_humdrum(head)):
            blocks = chain([head], iter(partial(stream.read1, _BLOCK_BYTES), b""))
            yield from _cut_humdrum(in_utf8(blocks, encoding), file, title, format)
            return
        data = head + stream.read(MAX_BYTES)
        check_size(data)
        format = format or recognise(data, encoding)
        if encoding and format != "midi" and not declares_encoding(data, format):
            data = b"".join(in_utf8([data], encoding))
        if format == "kern":
            yield from _cut_humdrum(iter([data]), file, title, None)
        elif format == "tsv":
            yield from _read_tsv(data, file, title, hints.time_unit)
        elif format == "abc":
            yield from _cut_tunes(data, file, title)
        else:
            for source in _cut_files(data, file, title, format):
                yield source._replace(encoding=encoding) if format == "midi" else source
    except InputError as error:
        yield Source(file, title, InputError(error.cause, error.line, file))


def check_size(data: bytes | bytearray) -> None:
    if len(data) > MAX_BYTES:
        raise InputError(f"larger than the limit of {MAX_BYTES // 2**20} MiB")


def _failed_upstream(name: str) -> InputError:
    return InputError(f"an earlier command failed on {name}")


def _cut_files(data: bytes, file: str, title: str, format: InputFormat) -> Iterator[Source]:
    """MIDI or XML files, of which `cat` may have joined several."""
    seam = _SEAMS["mxl" if data.startswith(b"PK") else "midi" if format == "midi" else "xml"]
    ends = [match.end() for match in re.finditer(seam, data)]
    lines_before = 0
    for number, (start, end) in enumerate(pairwise([0, *ends, len(data)]), 1):
        name = title if number == 1 else f"{title}#{number}"
        yield Source(file, name, (format, data[start:end]), lines_before, end == len(data))
        lines_before += data.count(b"\n", start, end) if ends and seam is _SEAMS["xml"] else 0


def _cut_tunes(data: bytes, file: str, title: str) -> Iterator[Source]:
    """Each tune of an ABC file, after what comes before the first."""
    lines = b"\n".join(data.replace(BOM_UTF8, b"").splitlines())
    header, *tunes = re.split(rb"(?m)^[ \t]*(?=X:)", lines)
    lines_before = 0
    for number, tune in enumerate(tunes or [b""], 1):
        name = f"{title}#{number}" if len(tunes) > 1 else title
        yield Source(file, name, ("abc", header + tune), lines_before, number >= len(tunes))
        lines_before += tune.count(b"\n")


def _read_tsv(data: bytes, file: str, title: str, unit: TimeUnit | None) -> Iterator[Source]:
    """Its pieces cannot be told apart without parsing all of it."""
    failed: list[str] = []
    if FAILED in data:
        marker = re.compile(rb'(?m)^"?' + FAILED + rb'([^\t\r\n"]*).*')
        failed = list(map(decoded, marker.findall(data)))
        data = marker.sub(b"", data)
    found = [Source(file, piece.name, piece) for piece in reading.read(data, title, "tsv", unit)]
    found += [Source(file, name, _failed_upstream(name)) for name in failed]
    if not found:
        raise InputError("no piece in it")
    for source in found:
        yield source._replace(last=source is found[-1])


def _cut_humdrum(
    blocks: Iterator[bytes], file: str, title: str, format: InputFormat | None
) -> Iterator[Source]:
    lines_before = 0
    for number, (data, last) in enumerate(_humdrum_pieces(blocks), 1):
        spines = re.search(rb"(?m)^(?:\xef\xbb\xbf)?\*\*.*", data)
        header = data[: spines.start()] if spines else data
        label = re.search(SEGMENT + rb"[^:\n]*:(.*)", header)
        name = harmless(decoded(label[1].strip())) if label else ""
        name = name or (title if number == 1 else f"{title}#{number}")
        content: tuple[InputFormat, bytes] | InputError
        if FAILED in header:
            content = _failed_upstream(name)
        elif label and not data[label.end() :].strip():
            content = InputError("the stream breaks off; did an earlier command fail?")
        else:
            content = (format or humdrum_format(spines[0] if spines else b""), data)
        yield Source(file, name, content, lines_before, last)
        lines_before += data.count(b"\n")


def _humdrum_pieces(blocks: Iterator[bytes]) -> Iterator[tuple[bytes, bool]]:
    """Each piece's bytes, and whether it is the last. A SEGMENT or a second `**` line opens one."""
    pending = bytearray(b"\n")  # the piece so far, after the line end that precedes it
    searched = 0
    has_label = has_spines = False
    for block in blocks:
        pending += block
        while opening := _OPENING.search(pending, searched):
            is_label = opening[1] == SEGMENT
            end, searched = opening.start() + 1, opening.end()
            if has_spines or (is_label and has_label):
                piece = bytes(pending[1:end])
                if not is_label:
                    piece = piece[: _next_header(piece)]
                check_size(piece)
                yield piece, False
                del pending[: len(piece)]
                searched -= len(piece)
                has_label = False
            has_label |= is_label
            has_spines = not is_label
        searched = max(searched, len(pending) - _LONGEST_OPENING)
        check_size(pending)
    yield bytes(pending[1:]), True


def _next_header(data: bytes) -> int:
    """Where, among the comments after a piece, those of the next piece start.

    Plain concatenation does not say. It is taken to be at the composer, the title, or the kind of
    record with which this piece opened.
    """
    openers = [rb"\xef\xbb\xbf", rb"!!!COM\b", rb"!!!OTL\b"]
    if first := re.match(rb"\s*(!!![^:\n]+:)", data):
        openers.append(re.escape(first[1]))
    terminator = data.rfind(b"\n*-")
    found = re.compile(rb"\n(?:" + b"|".join(openers) + b")").search(data, max(terminator, 0))
    return found.start() + 1 if found and terminator >= 0 else len(data)
