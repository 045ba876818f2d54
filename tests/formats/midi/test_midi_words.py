import pytest
from mido import MetaMessage

import contigtools
from tests.tools.midi_files import midi, off, on, program
from tests.tools.shortcuts import piece_of


def line(channel, pitches, step=4):
    events = [(0, program(40 + 30 * channel, channel))]
    for at, pitch in enumerate(pitches):
        events += [(at * step, on(pitch, channel)), (at * step + step, off(pitch, channel))]
    return events


def words(*syllables):
    return [(time, MetaMessage("lyrics", text=text)) for time, text in syllables]


def sung(data, format="musicxml"):
    output = contigtools.separate(data, policy="ga1").write(format)
    notes = sorted(piece_of(output.data, format).notes, key=lambda note: note.onset)
    found = [(note.pitch, *note.heads[0].lyrics) for note in notes if note.heads[0].lyrics]
    return found, output.report.left_out


TUNE, BASS = line(1, [72, 74, 76, 77]), line(0, [48, 50] * 4, step=2)


@pytest.mark.parametrize("format", ["kern", "musicxml"])
@pytest.mark.parametrize("has_own_track", [False, True])
@pytest.mark.parametrize(
    "texts",
    [
        ["A ", "lit", "tle ", "song\r"],
        ["\\A", " lit", "tle", "/song"],
        ["A", "lit-", "tle", "song"],
    ],
)
def test_words_stand_under_the_singers_notes(texts, has_own_track, format):
    text = words(*zip(range(0, 16, 4), texts, strict=True))
    tracks = [text, TUNE] if has_own_track else [sorted(text + TUNE, key=lambda event: event[0])]
    expected = [(72, "A"), (74, "lit-"), (76, "-tle"), (77, "song")]
    assert sung(midi([], BASS, *tracks), format) == (expected, {})


def test_words_of_one_tick_are_verses_and_those_without_a_note_are_counted():
    text = words((0, "One "), (0, "Two "), (4, "go "), (4, "stay "), (40, "late "))
    expected = [(72, "One", "Two"), (74, "go", "stay")]
    assert sung(midi(text, TUNE)) == (expected, {"syllables without a note": 1})
