import random
from xml.etree.ElementTree import fromstring

import pytest

from contigtools.formats.musicxml.reader import read
from contigtools.formats.musicxml.writer import write
from contigtools.music.piece import Note, Piece
from contigtools.notation.staves import lay_out
from contigtools.streams import reading
from tests.tools.shortcuts import bytes_of, piece_of, separated
from tests.tools.xml_scores import markings_of, notes_of

SONG = """!!!COM: A & B
!!!OTL: <b>"Air"</b>\x07
**kern	**dynam	**text
*k[f#]	*	*
*M3/4	*	*
*MM72	*	*
4d'	p	Ky-
=1!|:	=1!|:	=1!|:
8qa	.	.
(12g	<	-ri-
12a	.	.
12b)	.	.
[2cc#t	[	-e
=2	=2	=2
4cc#]	.	.
4r;	.	.
=:|!	=:|!	=:|!
4ccn;@16@	sf	.
==	==	==
*-	*-	*-
"""


def in_voices(data, format="kern"):
    return separated(piece_of(data, format))


@pytest.mark.parametrize("compressed", [False, True])
def test_notes_markings_and_bars_read_back(compressed):
    piece = in_voices(SONG.encode())
    again = read(bytes_of(piece, "mxl" if compressed else "musicxml"), "test")
    assert notes_of(again) == notes_of(piece)
    assert markings_of(piece) - markings_of(again) == {"n": 1}  # a natural is not a marking
    assert [barline.style for barline in again.barlines] == ["!|:", "", ":|!", "="]
    assert {sign[1:] for sign in again.signs} == {
        ("meter", "3/4"),
        ("key_signature", "f#"),
        ("tempo", "72"),
    }
    assert again.references == [("COM", "A & B"), ("OTL", r'<b>"Air"</b>\x07')]


def test_accidentals_tuplets_and_ids():
    piece = in_voices(SONG.encode())
    root = fromstring(write(lay_out(piece, piece.recorded), ids=True).data)
    assert [item.text for item in root.iter("accidental")] == ["sharp"]
    assert [item.get("type") for item in root.iter("tuplet")] == ["start", "stop"]
    assert [item.get("id") for item in root.iter("note")][5:8] == ["n5-0", "n5-1", None]
    assert [bar.get("implicit") for bar in root.iter("measure")] == ["yes", None, None, "yes"]


def test_a_hairpin_left_open_is_closed():
    kern = "**kern\t**dynam\n=1\t=1\n4c\t<\n4d\t>\n=2\t=2\n4e\t.\n*-\t*-\n"
    again = read(bytes_of(in_voices(kern.encode()), "musicxml"), "test")
    assert [(item.time, item.text) for item in again.directions] == [
        (0, "<"),
        (1, "["),
        (1, ">"),
        (2, "]"),
    ]


def test_numbered_endings_read_back():
    kern = "**kern\n*M1/4\n*>A\n=1\n4c\n=2\n*>A1\n4d\n=3:|!\n*>A2\n4e\n=4\n*>B\n4f\n==\n*-\n"
    again = read(bytes_of(in_voices(kern.encode()), "musicxml"), "test")
    endings = [(sign.time, sign.text) for sign in again.signs if sign.kind == "ending"]
    assert endings == [(1, "1"), (2, "2"), (3, "")]


@pytest.mark.parametrize("seed", range(20))
def test_any_notes_read_back(seed):
    chance = random.Random(seed)
    notes = [
        Note(
            chance.randrange(60) * 3,
            chance.choice([0, 3, 4, 6, 12, 15, 60]),
            chance.randrange(55, 70),
        )
        for _ in range(30)
    ]
    for note in notes:
        note.part, note.grace_order = chance.randint(1, 3), -(not note.duration)
    piece = Piece("test", 12, notes, 240)
    assert notes_of(read(bytes_of(piece, "musicxml"), "test")) == notes_of(piece)


def test_music21_reads_the_same_notes(fugue):
    from music21.converter import parseData

    piece = in_voices(fugue.read_bytes())
    theirs = (
        parseData(bytes_of(piece, "musicxml").decode(), format="musicxml")
        .stripTies()
        .flatten()
        .notes
    )
    found = [(n.offset, n.quarterLength, pitch.midi) for n in theirs for pitch in n.pitches]
    assert sorted(found) == notes_of(piece)


def test_the_48_fugues_come_back_through_musicxml_and_midi(corpus):
    files = sorted(corpus.glob("t*/wtc-i*/*.krn"))
    assert len(files) == 48
    for file in files:
        piece = in_voices(file.read_bytes())
        for route in (("musicxml", "kern"), ("midi", "tsv")):
            again = piece
            for format in route:
                again = reading.read(bytes_of(again, format), "test", format)[0]
            assert notes_of(again) == notes_of(piece), (file.name, route)


@pytest.mark.parametrize("meter", ["2/4", "3/4", "6/8", "4/4", "3/2"])
@pytest.mark.parametrize("quarters", range(1, 9))
def test_a_silent_bar_keeps_its_length_whatever_the_meter(meter, quarters):
    rests = "4r\n" * quarters
    kern = f"**kern\n*M{meter}\n=1\n2c\n=2\n{rests}=3\n2d\n==\n*-\n"
    piece = separated(reading.read(kern.encode(), "rest.krn", "kern")[0], "ga1")
    back = reading.read(bytes_of(piece, "musicxml"), "back", "musicxml")[0]
    assert back.notes[-1].onset == (2 + quarters) * back.ticks_per_quarter
