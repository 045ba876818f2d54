from pathlib import Path

import pytest

import contigtools
from contigtools.music.unfolding import unfolded


def played(music):
    (piece,) = contigtools.read(music)
    return unfolded(piece)[0]


@pytest.mark.parametrize(
    "bars, order",
    [
        ("c|d|", "cd"),
        ("c|d:|e|", "cdcde"),
        ("c|:d::e:|f|", "cddeef"),
        ("c:|d:|", "ccdd"),
        ("c|1d:|2e||f:|", "cdceff"),
        ("|:c|1,2d:|3e|]", "cdcdce"),
        ("|:c|1d:|2e:|3f|]", "cdcecf"),
        ("|:c|1d:|2e|:f|1g:|2a|]", "cdcefgfa"),
        ("c|!fine!d||e!D.C.!|]", "cdecd"),
        ("c:|!fine!d||!D.C.alfine!e:|", "ccdedecd"),
        ("|:c|1d:|2e!fine!||f!D.C.!|]", "cdcefce"),
        ('c|Sd|e"^To Coda"|f!D.S.alcoda!|Og|]', "cdefdeg"),
        ("c|Sd|Oe!D.S.!|Of|]", "cdedf"),
    ],
)
def test_repeats_and_jumps(bars, order):
    notes = played(f"X:1\nM:1/4\nL:1/4\nK:C\n{bars}\n".encode()).notes
    assert "".join(note.spelling[0] for note in notes) == order
    assert [note.onset for note in notes] == [at * notes[0].duration for at in range(len(order))]


def test_a_list_of_sections_outranks_the_barlines():
    piece = played(b"**kern\n*>[A,B,A]\n*>A\n*MM60\n4c\n=:|!\n*>B\n*MM90\n4d\n*-\n")
    assert [note.spelling for note in piece.notes] == ["c", "d", "c"]
    assert [sign.text for sign in piece.signs if sign.kind == "tempo"] == ["60", "90", "60"]


def test_each_time_round_has_its_verse():
    piece = played(b"X:1\nL:1/4\nK:C\ncd:|\nw:one all\nw:two\n")
    assert [note.heads[0].lyrics[0] for note in piece.notes] == ["one", "all", "two", "all"]


def test_the_segno_case():
    notes = played(Path(__file__).parents[1] / "cases" / "jobs" / "segno.musicxml").notes
    words = [note.heads[0].lyrics[0] for note in notes if note.heads[0].lyrics]
    assert " ".join(words) == "one two two three four two three five"


def test_a_list_without_end_is_refused():
    with pytest.raises(contigtools.InputError, match="too long"):
        played(f"**kern\n*>[{','.join('A' * 99)}]\n*>A\n4c\n*-\n".encode())
