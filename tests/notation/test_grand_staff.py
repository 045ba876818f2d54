"""The grand staff, from kern whose spines and sub-spines stand for the hands and voices found."""

from dataclasses import replace
from xml.etree.ElementTree import fromstring

import contigtools
from contigtools.music.piece import Barline, Head, MidiEvent, Note, Piece, Sign, Touch
from contigtools.music.voices import Separation
from tests.tools.random_pieces import values
from tests.tools.shortcuts import bytes_of, piece_of, text_of


def in_hands(*records, spines="**kern  **kern"):
    lines = [spines, *records]
    lines.append("  ".join(["*-"] * len(lines[-1].split("  "))))
    piece = piece_of("\n".join(lines).replace("  ", "\t") + "\n")
    voices = [4 * note.part - 3 + note.layer for note in piece.notes]
    return replace(piece, recorded=Separation.of(voices, hands=[n.part for n in piece.notes]))


def xml_of(piece):
    return fromstring(bytes_of(piece, "musicxml"))


def texts(root, path):
    return [element.text for element in root.iterfind(path)]


FOUR = ("*M4/4  *M4/4", "=1  =1")
LAYERS = (
    *FOUR,
    "*  *^",
    "1C  (2gg  4r",
    ".  .  (4cc",
    ".  4ff)  4b)",
    ".  4r  4r",
    "*  *v  *v",
    "=2  =2",
    "(2G  (2ee",
    "2C)  2cc)",
)


def test_one_part_has_two_staves_with_voices_of_their_own():
    root = xml_of(in_hands(*LAYERS))
    assert texts(root, ".//part-name") == ["Piano"]
    assert texts(root, ".//staves") == ["2"]
    assert {(n.findtext("staff"), n.findtext("voice")) for n in root.iter("note")} == {
        ("1", "1"),
        ("1", "2"),
        ("2", "5"),
    }


def test_stems_part_where_layers_meet_and_only_the_fuller_shows_rests():
    root = xml_of(in_hands(*LAYERS))
    assert texts(root, ".//note[voice='1']/stem") == ["up", "up"]
    assert texts(root, ".//note[voice='2']/stem") == ["down", "down"]
    rests = [(n.findtext("voice"), n.get("print-object")) for n in root.iterfind(".//note[rest]")]
    assert rests == [("1", None), ("2", "no"), ("2", "no")]


def test_an_entry_off_the_beat_has_its_rest_clear_of_the_other_layer():
    root = xml_of(in_hands(*FOUR, "*  *^", "1C  1a  8r", ".  .  8f", ".  .  2.r"))
    (rest,) = (n for n in root.iterfind(".//note[rest]") if not n.get("print-object"))
    assert texts(rest, "rest/*") == ["C", "4"]


def test_slurs_that_overlap_in_the_file_differ_in_number():
    records = (*FOUR, "(1C  (1c", "=2  =2", "1D)  1d)")
    slurs = [(s.get("type"), s.get("number")) for s in xml_of(in_hands(*records)).iter("slur")]
    assert slurs == [("start", "1"), ("start", "3"), ("stop", "1"), ("stop", "3")]


def test_dynamics_stand_once_between_the_staves():
    piece = in_hands("1C  p  1c  p", spines="**kern  **dynam  **kern  **dynam")
    (direction,) = xml_of(piece).iter("direction")
    assert (direction.get("placement"), direction.findtext("staff")) == ("below", "1")


REGISTERS = (
    *FOUR,
    *["4C  4cc"] * 4,
    "=2  =2",
    *["4C  4cc"] * 2,
    *["4cc  4bbbb"] * 2,
    "=3  =3",
    *["4ee  4aaaa"] * 4,
    "=4  =4",
    *["4C  4cc"] * 4,
)


def test_clefs_and_octave_lines_save_ledger_lines():
    piece = in_hands(*REGISTERS)
    root = xml_of(piece)
    assert [texts(bar, ".//clef[@number='2']/sign") for bar in root.iter("measure")] == [
        ["F"],
        ["G"],
        [],
        ["F"],
    ]
    shifts = [[s.get("type") for s in bar.iter("octave-shift")] for bar in root.iter("measure")]
    assert shifts == [[], ["down"], ["stop"], []]
    lines = text_of(piece).splitlines()
    at = lines.index("4cc\t4bbbb")
    assert sorted(lines[at - 2 : at]) == ["*\t*8va", "*clefG2\t*"]
    for format in "kern", "musicxml":
        assert values(piece_of(bytes_of(piece, format), format)) == values(piece)


def test_six_eighths_in_three_four_share_a_beam():
    root = xml_of(in_hands("*M3/4  *M3/4", "=1  =1", "8C  2.c", *["8G  ."] * 5))
    assert texts(root, ".//beam") == ["begin", *["continue"] * 4, "end"]


def test_a_passing_high_note_changes_nothing():
    root = xml_of(in_hands(*FOUR, "4C  4cc", "4g  4ggg", "2C  2cc"))
    assert len(root.findall(".//clef")) == 2
    assert root.find(".//octave-shift") is None


def left_hand(rows, pedal=()):
    """From MIDI: onsets, durations and pitches in eighths, all in one voice."""
    notes = [Note(*(120 * x for x in row[:2]), row[2], 1, touch=Touch(0, 64)) for row in rows]
    events = [MidiEvent(time, 1, bytes((0xB0, 64, depth))) for time, depth in pedal]
    separation = Separation.of([5] * len(notes), hands=[2] * len(notes))
    length = -(-max(note.onset + note.duration for note in notes) // 960) * 960
    bars = [Barline(time, str(number)) for number, time in enumerate(range(0, length, 960), 1)]
    signs = [Sign(0, "meter", "4/4")]
    return Piece("", 240, notes, length, bars, signs, midi_events=events, recorded=separation)


def test_a_held_note_is_tied_within_its_voice():
    piece = left_hand([(0, 4, 48), (2, 2, 55), *((4 + n, 1, 52) for n in range(28))])
    root = xml_of(piece)
    assert set(texts(root, ".//note[pitch]/voice")) == {"5"}
    assert values(piece_of(bytes_of(piece, "musicxml"), "musicxml")) == values(piece)


def test_keys_held_through_an_arpeggio_are_written_as_struck():
    piece = left_hand([(n, 4 - n % 4, (36, 43, 48, 52)[n % 4]) for n in range(8)])
    assert texts(xml_of(piece), ".//note[pitch]/type") == ["eighth"] * 8


def test_pedal_marks_stand_at_the_notes_that_the_pedal_catches():
    """It is changed just after the third note is struck, and lifted after the last."""
    rows = [(2 * n, 2, 48 + n) for n in range(4)]
    piece = left_hand(rows, [(30, 127), (490, 0), (540, 100), (950, 0)])
    body = [line.split("\t")[0] for line in text_of(piece).splitlines()]
    marks = [
        field[:1] if field[0] == "4" else field
        for field in body
        if field[0] == "4" or "ped" in field
    ]
    assert marks == ["*ped", "4", "4", "*Xped", "*ped", "4", "4", "*Xped"]
    assert texts(xml_of(piece), ".//direction/direction-type/pedal/../../staff") == ["2"] * 4


def test_an_instrument_of_two_staves_passes_through_as_one_part():
    harp = bytes_of(in_hands(*LAYERS), "musicxml").decode().replace("Piano", "Harp")
    flute = "<note><pitch><step>C</step><octave>6</octave></pitch><duration>4</duration></note>"
    score = harp.replace(
        "</part-list>", '<score-part id="F"><part-name>Flute</part-name></score-part></part-list>'
    ).replace(
        "</score-partwise>",
        '<part id="F"><measure number="1"><attributes><divisions>1</divisions></attributes>'
        f"{flute}</measure></part></score-partwise>",
    )
    root = fromstring(contigtools.separate(score.encode(), part="Flute").to_bytes("musicxml"))
    assert texts(root, ".//part-name") == ["Harp", "Flute"]
    assert texts(root, "part[1]//staves") == ["2"]
    assert set(texts(root, "part[1]//voice")) == {"1", "2", "5"}


def test_a_note_tied_from_a_grace_note_is_written():
    piece = left_hand([(0, 2, 48), (2, 6, 55)])
    piece.notes[0].heads = (Head(0, "32", "qq"), Head(120, "8"), Head(120, "8"))
    piece.notes[1].heads = (Head(720, "2."),)
    assert values(piece_of(bytes_of(piece, "musicxml"), "musicxml")) == values(piece)
