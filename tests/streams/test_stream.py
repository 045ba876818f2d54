"""Recognising formats, cutting a stream into pieces and joining them again."""

import io
import random

import pytest

from contigtools.errors import InputError
from contigtools.streams import cutting as stream
from contigtools.streams.joining import Joiner
from contigtools.streams.recognition import recognise
from tests.tools.shortcuts import bytes_of

PIECE = b"**kern\n4c\n*-\n"


class Trickle(io.BytesIO):
    """Gives a few bytes at a time, as a pipe may."""

    def read1(self, size):
        return self.read(random.Random(self.tell()).randint(1, 9))


def cut(data, opener=io.BytesIO):
    return list(stream.cut(opener(data), "f"))


@pytest.mark.parametrize(
    "data, format",
    [
        (b"MThd\0\0\0\6", "midi"),
        (b"PK\3\4", "musicxml"),
        (b'<?xml version="1.0"?>\n<!-- onset -->\n<score-partwise>', "musicxml"),
        ("<?xml?><score-timewise>".encode("utf-16"), "musicxml"),
        (b'<?xml version="1.0"?><mei xmlns="">', "mei"),
        (b'<music xmlns="http://www.music-encoding.org/ns/mei">', "mei"),
        (b"% pitch and onset\nX:1\nK:C\nCDE", "abc"),
        (b"onset\tduration\tpitch\n0\t1\t60", "tsv"),
        (b'\xef\xbb\xbfMy notes\r\n\r\n"Pitch";"Onset";"Duration"\r\n', "tsv"),
        ("onset\tduration\tpitch\n".encode("utf-16"), "tsv"),
        (b"4c\n4d\n*-\n", "kern"),
    ],
)
def test_formats_are_recognised(data, format):
    assert recognise(data) == format


@pytest.mark.parametrize("data", [b"%PDF-1.7", b"<html></html>", b"Dear Sir", bytes(range(256))])
def test_other_files_are_refused_with_the_formats_that_are_read(data):
    with pytest.raises(InputError, match="MusicXML, MIDI"):
        recognise(data)


@pytest.mark.parametrize("opener", [io.BytesIO, Trickle])
@pytest.mark.parametrize(
    "files, names",
    [
        ([PIECE] * 3, ["f", "f#2", "f#3"]),
        ([b"!!!!SEGMENT: a b\r\n" + PIECE, b"!!!!SEGMENT +1: c\n" + PIECE], ["a b", "c"]),
        ([b"!!!!SEGMENT: a\n" + PIECE, PIECE], ["a", "f#2"]),
        ([b"!! remark\n!!!!SEGMENT: a\n" + PIECE], ["a"]),
        ([b"!!!AGN: x\n" + PIECE + b"!!!ENC: y\n"] * 2, ["f", "f#2"]),
        ([PIECE + b"!!!ENC: y\n", b"!!!COM: z\n!!!OTL: t\n" + PIECE], ["f", "f#2"]),
        ([PIECE + b"!!!ONB: *-\n!!!ENC: y\n", b"!!!COM: z\n!! *-\n" + PIECE], ["f", "f#2"]),
        ([b"\xef\xbb\xbf" + PIECE] * 2, ["f", "f#2"]),
        ([b"**kern\n4c\n*+\n*\t**kern\n4c\t4e\n*-\t*-\n"], ["f"]),
    ],
)
def test_concatenated_files_come_apart_with_their_own_records(files, names, opener):
    sources = cut(b"".join(files), opener)
    assert [source.content for source in sources] == [("kern", file) for file in files]
    assert [source.name for source in sources] == names
    assert [source.last for source in sources] == [False] * (len(files) - 1) + [True]


def test_a_line_number_counts_from_the_start_of_the_file():
    with pytest.raises(InputError, match="^f:6: "):
        cut(PIECE + b"**kern\n4c\n4d\t4e\n*-\n")[1].read()


def test_a_piece_is_handed_on_before_the_rest_is_read():
    file = Trickle(PIECE * 1000)
    next(stream.cut(file, "f"))
    assert file.tell() < 3 * len(PIECE)


def joined(format, *pieces):
    joiner, blocks = Joiner(format), []
    for number, (name, file) in enumerate(pieces, 1):
        blocks += joiner.add(name, file, number == len(pieces))
    return b"".join(blocks)


def test_one_piece_has_no_segment_line_and_one_failure_no_output():
    assert joined("kern", ("a", PIECE)) == PIECE
    assert joined("kern", ("a", None)) == joined("tsv", ("a", None), ("b", None)) == b""


@pytest.mark.parametrize(
    "format, file", [("kern", PIECE), ("tsv", b"piece\tonset\tduration\tpitch\nb\t0\t1\t60\n")]
)
def test_a_failure_is_read_back_as_one(format, file):
    sources = {source.name: source for source in cut(joined(format, ("a", None), ("b", file)))}
    assert [note.pitch for note in sources["b"].read().notes] == [60]
    with pytest.raises(InputError, match="an earlier command failed on a"):
        sources["a"].read()


def test_a_stream_that_ends_between_pieces_is_not_whole():
    data = joined("kern", ("a", PIECE), ("b", PIECE))
    first, second = cut(data[: data.index(b"b\n")])
    assert first.read().name == "a"
    with pytest.raises(InputError, match="breaks off"):
        second.read()


def test_a_name_cannot_add_a_line():
    data = joined("kern", ("a\n**kern", PIECE), ("\x1b[2J", PIECE))
    assert [source.name for source in cut(data)] == [r"a\x0a**kern", r"\x1b[2J"]


def test_tables_share_a_header_of_all_their_columns_and_equal_names_stay_apart():
    data = joined(
        "tsv",
        ("a", b"piece\tx\ty\na\t1\t2\n"),
        ("a#2", b"piece\tz\tx\na#2\t3\t4\n"),
        ("a", b"piece\tx\ty\na\t5\t6\n"),
    )
    assert data == b"piece\tx\ty\tz\na\t1\t2\t\na#2\t4\t\t3\na#3\t5\t6\t\n"


@pytest.mark.parametrize("format", ["midi", "mxl", "musicxml"])
def test_concatenated_files_are_pieces_of_their_own(format):
    pieces = [cut(PIECE.replace(b"4c", note))[0].read() for note in (b"4c", b"4d", b"4e")]
    sources = cut(b"".join(bytes_of(piece, format) for piece in pieces))
    found = [(source.name, source.read().notes[0].pitch, source.last) for source in sources]
    assert found == [("f", 60, False), ("f#2", 62, False), ("f#3", 64, True)]
