from dataclasses import replace

import pytest

from contigtools.errors import InputError
from contigtools.formats import table
from contigtools.music.piece import MidiEvent, Note, Piece, Touch
from tests.tools.random_pieces import TEXTS, kern, random_piece, values
from tests.tools.shortcuts import text_of


def through(piece, edit=lambda text: text):
    return table.read(edit(text_of(piece, "table")).encode(), "other name")


@pytest.mark.parametrize("seed", range(100))
def test_the_table_carries_the_whole_piece(seed):
    piece = random_piece(seed)
    piece.extra_columns = ("bar", "x-a", "kern", "my notes")
    piece.midi_events = [MidiEvent(3, 1, b"\xb0\x40\x7f")] * (seed % 3) if seed % 2 else None
    piece.references += [("vsep-name", "x"), ("!a:b", " c ")]
    for index, note in enumerate(piece.notes):
        note.extra = ("", "1", " ", TEXTS[index % len(TEXTS)])
        note.touch, note.stem = Touch(index % 16, 90), index % 3 - 1
    assert through(piece) == piece


@pytest.mark.parametrize("ticks", [1, 480, 1000, 10**6, 3**25])
def test_times_are_exact_on_any_grid(ticks):
    notes = [Note(1_999_998 * ticks + 1, 1, 60), Note(1, ticks + 1, 61)]
    piece = Piece("x", ticks, notes, 1_999_998 * ticks + 2)
    assert replace(through(piece), recorded=None) == piece


def test_the_table_is_valid_humdrum_with_columns_in_fixed_places():
    from converter21.humdrum import HumdrumFile

    text = text_of(random_piece(1), "table")
    assert text.startswith("**onset\t**duration\t**pitch\t**bar\t**beat\t**part\t**contig\t")
    humdrum = HumdrumFile()
    assert humdrum.readString(text) and humdrum.isValid


def test_a_table_typed_by_hand_needs_three_spines_and_may_pin():
    piece = table.read(kern("**Onset  **duration  **pitch  **pin", "1/3  0.5  60  2"), "x")
    assert (piece.ticks_per_quarter, piece.notes) == (6, [Note(2, 3, 60, pin=2)])


def test_an_edited_note_loses_the_notation_that_is_no_longer_true():
    records = "**onset  **duration  **pitch  **spelling  **written", "0  0.5  62  c  4|'"
    piece = table.read(kern(*records, "!!!vsep-ticks: 1", "!!!vsep-barline: 2 2 ."), "x")
    assert (piece.notes[0].spelling, piece.notes[0].heads[0][:3]) == ("", (1, "", "'"))
    assert piece.barlines[0].time == 2 * piece.ticks_per_quarter == 4


def test_the_notes_survive_without_the_records():
    piece = random_piece(2)

    def without_records(text):
        return "".join(line for line in text.splitlines(True) if not line.startswith("!!"))

    assert values(through(piece, without_records), "voice") == values(piece, "voice")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("*-", "!", "cut short"),
        ("**pitch", "**note", "no ..pitch"),
        ("\t60\t", "\t128\t", "pitch is '128'"),
        ("\n0\t1\t", "\n0\t-1\t", "not negative"),
        ("\n0\t1\t", "\nsoon\t1\t", "onset is 'soon'"),
        ("\n0\t1\t", "\n9e99\t1\t", "longer than"),
        ("\n0\t1\t", "\n0\t", "expected 11 fields"),
        ("table: 2", "table: 3", "version"),
        ("length: 1", "sign: 0 meter 0/0", "damaged"),
        ("length: 1", "sign: 0 tempo 0", "damaged"),
    ],
)
def test_refusals_name_the_line(old, new, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        through(Piece("x", 1, [Note(0, 1, 60)], 1), lambda text: text.replace(old, new))
    assert refusal.value.line


@pytest.mark.parametrize("marks", ["R", "r", "d", "8", "]"])
def test_marks_that_would_change_the_note_in_kern_are_refused(marks):
    with pytest.raises(InputError, match="written"):
        table.read(kern("**onset  **duration  **pitch  **written", f"0  1  60  4|{marks}"), "x")
