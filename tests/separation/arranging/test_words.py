from pathlib import Path

import pytest
from mido import MetaMessage

import contigtools
from contigtools.music.piece import Head, Note
from contigtools.separation.arranging.words import with_words
from tests.tools.midi_files import midi, off, on

JOBS = Path(__file__).parents[2] / "cases" / "jobs"


def sung(music, players="satb", verse=0):
    """Each singer's syllables, with a dot for a note that has none."""
    result = contigtools.separate(music, players=players)
    notes = sorted(result.notes, key=lambda note: note.onset)
    return [
        "/".join(
            "".join(n.heads[0].lyrics[verse : verse + 1]) or "." for n in notes if n.voice == v
        )
        for v in result.names
    ]


def duet(tune, words, other, own=""):
    verses = "".join(f"w:{verse}\n" for verse in words.split("\n"))
    text = f"X:1\nL:1/4\nK:C\nV:S\n{tune}|\n{verses}V:B clef=bass octave=-1\n{other}|\nw:{own}\n"
    return text.encode()


def test_the_men_sing_the_verse_and_then_their_own_amen():
    verse = "Sing/we/now/the/morn-/-ing/song,/"
    assert sung(JOBS / "echo.abc") == [verse + "all_"] * 2 + [verse + "A-/-men"] * 2


def test_a_voice_that_moves_off_the_beat_has_every_syllable():
    assert sung(JOBS / "tenor-slur.abc") == ["Praise/the/Lord/of/earth/and/sky/now"] * 4


@pytest.mark.parametrize(
    "bass, own, expected",
    [
        ("C D/E/ F G", "", "Praise/the_/./morn-/-ing"),
        ("C D F2", "", "Praise/the/morning"),
        ("C2 F G", "", "Praise the/morn-/-ing"),
        ("z D F G", "", "the/morn-/-ing"),
        ("C D F G", "Oh", "Oh/the/morn-/-ing"),
        ("C D F G", "A- * * men", "A-/././-men"),
        ("z4 C D F G", "", "Praise/the/morn-/-ing"),
    ],
)
def test_words_are_laid_on_each_voices_own_rhythm(bass, own, expected):
    assert sung(duet("c d e f", "Praise the morn-ing", bass, own), "sb")[1] == expected


def test_every_verse_is_shared_but_not_over_a_passage_with_its_own_words():
    hymn = duet("c d e f", "a b c d\nw x y z", "C D E F", "* * A-men")
    assert sung(hymn, "sb")[1] == "a/b/A-/-men"
    assert sung(hymn, "sb", verse=1)[1] == "w/x/./."


def test_an_extender_is_written_as_one():
    result = contigtools.separate(duet("c2 d2", "Sing now", "C D E2"), players="sb")
    assert result.to_bytes("musicxml").count(b"<text>Sing</text><extend/>") == 1
    assert result.to_score().parts[1].recurse().notes[0].lyric == "Sing"


@pytest.mark.parametrize(
    "texts", [("Sing ", "morn", "ing "), ("/Sing", " morn", "ing"), ("Sing", "morn-", "ing")]
)
def test_a_midi_files_words_reach_every_singer(texts):
    words = [(4 * at, MetaMessage("lyrics", text=text)) for at, text in enumerate(texts)]
    upper, lower = (
        [each for at in range(3) for each in ((4 * at, on(key + at)), (4 * at + 4, off(key + at)))]
        for key in (67, 48)
    )
    kern = contigtools.separate(midi(words, upper, lower), players="sb").to_bytes()
    (piece,) = contigtools.read(kern)
    assert [n.heads[0].lyrics[0] for n in piece.notes] == ["Sing"] * 2 + ["morn-"] * 2 + [
        "-ing"
    ] * 2


def test_a_chord_does_not_repeat_the_syllable_that_one_of_its_voices_has_just_sung():
    def sung(onset, pitch, *lyrics):
        return Note(onset, 1, pitch, 1, heads=(Head(1, lyrics=lyrics),))

    notes = [sung(0, 60, "should"), sung(1, 60), sung(1, 48, "should")]
    assert with_words(notes, [1, 1, 2], range(3), 1, is_choir=False) == {}
