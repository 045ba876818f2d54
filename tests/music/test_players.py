import subprocess
import sys

import pytest
from music21 import instrument

from contigtools.music.parts import Part
from contigtools.music.players import PLAYERS, clefs_of
from contigtools.pipeline.casting import load_players

CLASSES = {"Cello": "Violoncello", "Double Bass": "Contrabass"}
AN_OCTAVE_LOWER = {"Guitar", "Contrabassoon"}  # than written, which music21 does not know


@pytest.mark.parametrize(
    "player", [p for p in PLAYERS.values() if not p.is_singer], ids=lambda p: p.name
)
def test_the_table_agrees_with_music21(player):
    theirs = getattr(instrument, CLASSES.get(player.name, player.name.replace(" ", "")))()
    interval = theirs.transposition
    sounds = (interval.generic.staffDistance, interval.semitones) if interval else (0, 0)
    assert player.transposition == ((-7, -12) if player.name in AN_OCTAVE_LOWER else sounds)
    assert player.program == theirs.midiProgram
    assert player.compass[0] - 12 * (player.name == "Guitar") == theirs.lowestNote.midi


def test_music21_is_loaded_only_for_a_name_that_the_table_lacks():
    code = (
        "import sys; from contigtools.pipeline.casting import load_players as load;"
        "load('Flute, english horn,violoncello,t'); load('SATB');"
        "assert 'music21' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
    fagotto, banjo, in_a = load_players("fagotto,banjo,clarinet in A")
    assert fagotto == PLAYERS["bassoon"]
    assert (banjo.name, banjo.program, in_a.transposition) == ("Banjo", 105, (-2, -3))


@pytest.mark.parametrize(
    "part, clefs",
    [
        (Part("Viola 2"), ("C3", "G2")),
        (Part("Bratsche"), ("C3", "G2")),
        (Part("Tenor"), ("Gv2",)),
        (Part("Tenor", program=57), ("F4", "C4")),
        (Part("Guitar"), ("Gv2",)),
        (Part("Guitar", transposition=(-7, -12)), ("G2",)),
        (Part("Piano 3"), ()),
    ],
)
def test_an_instruments_own_clefs(part, clefs):
    assert clefs_of(part) == clefs
