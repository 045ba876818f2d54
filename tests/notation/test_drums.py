"""Drums are not separated, and reach every format that can hold them."""

import random
from io import BytesIO

import mido
import music21
import pytest

import contigtools

BEAT = [(0, 36), (0, 42), (1, 42), (2, 38), (2, 42), (3, 46), (4, 36), (5, 36), (6, 38), (6, 49)]
BARS = 4
PLAYED = sorted(((8 * bar + eighth) / 2, key) for bar in range(BARS) for eighth, key in BEAT)


def band(jitter=0, tune_bars=BARS, seed=0):
    """A tune in quarter notes over that beat, as MIDI."""
    draw = random.Random(seed)
    strokes = [(max(round(480 * time) + draw.randint(-jitter, jitter), 0), k) for time, k in PLAYED]
    notes = [(time, 30, key, 9) for time, key in strokes]
    notes += [(480 * beat, 430, 60 + beat % 5, 0) for beat in range(4 * tune_bars)]
    events = [(t, "note_on", key, channel) for t, _, key, channel in notes]
    events += [(t + length, "note_off", key, channel) for t, length, key, channel in notes]
    track, now = (
        [mido.MetaMessage("time_signature"), mido.MetaMessage("set_tempo", tempo=600000)],
        0,
    )
    for time, kind, key, channel in sorted(events):
        track.append(mido.Message(kind, note=key, channel=channel, time=time - now))
        now = time
    file = BytesIO()
    mido.MidiFile(tracks=[mido.MidiTrack(track)], ticks_per_beat=480).save(file=file)
    return file.getvalue()


def written(data, format):
    (piece,) = contigtools.read(data)
    return contigtools.separate(piece).write(format)


def strokes_in(midi):
    file, found = mido.MidiFile(file=BytesIO(midi)), []
    for track in file.tracks:
        time = 0
        for message in track:
            time += message.time
            if message.type == "note_on" and message.velocity and message.channel == 9:
                found.append((time / file.ticks_per_beat, message.note))
    return sorted(found)


@pytest.mark.parametrize(("jitter", "tune_bars"), [(0, 4), (12, 4), (0, 2), (0, 0)])
def test_strokes_come_back_from_musicxml_on_their_drums(jitter, tune_bars):
    score = written(band(jitter, tune_bars), "musicxml")
    assert not score.report.left_out
    assert strokes_in(written(score.data, "midi").data) == PLAYED


def test_music21_finds_a_drum_staff_with_cymbals_as_crosses():
    score = music21.converter.parseData(
        written(band(), "musicxml").data.decode(), format="musicxml"
    )
    drums = score.parts[-1].flatten()
    heads = [head for each in drums.notes for head in getattr(each, "notes", [each])]
    assert isinstance(drums.getElementsByClass("Clef")[0], music21.clef.PercussionClef)
    assert len(heads) == len(PLAYED)
    assert {(head.displayName, head.notehead) for head in heads} == {
        ("F4", "normal"),
        ("C5", "normal"),
        ("G5", "x"),
        ("G5", "circle-x"),
        ("A5", "x"),
    }


@pytest.mark.parametrize("format", ["musicxml", "kern"])
def test_a_drum_part_passes_through_a_table(format):
    score = written(band(), format).data
    direct = written(score, "musicxml").data
    assert direct.count(b"<unpitched>") == len(PLAYED)
    assert written(written(score, "table").data, "musicxml").data == direct


def test_kern_keeps_the_strokes_and_says_that_it_lacks_their_shapes():
    kern = written(band(), "kern")
    assert kern.report.left_out == {"notehead shapes": 5 * BARS}
    assert [time for time, _ in strokes_in(written(kern.data, "midi").data)] == [
        time for time, _ in PLAYED
    ]
    assert written(kern.data, "kern").data == kern.data


def test_tsv_counts_the_strokes_that_it_cannot_hold():
    assert written(band(), "tsv").report.left_out == {"drum strokes": len(PLAYED)}


def test_a_repeat_is_drummed_twice_in_a_rehearsal_file(tmp_path):
    (piece,) = contigtools.read(b"X:1\nM:2/4\nL:1/4\nK:C\nV:1\n|:CD:|\nV:2 perc\n|:Fc:|\n")
    contigtools.separate(piece).save_parts(tmp_path, "musicxml", rehearsal=True)
    (rehearsal,) = tmp_path.glob("*.mid")
    assert strokes_in(rehearsal.read_bytes()) == [(0, 36), (1, 38), (2, 36), (3, 38)]
    assert len(list(tmp_path.glob("*Drums.musicxml"))) == 1


def test_an_edited_rhythm_that_the_ticks_cannot_hold_moves_no_other_note():
    table = written(b"X:1\nM:1/4\nL:1/8\nK:C\nV:1\nC2|D2|\nV:2 perc\nFc|F2|\n", "table").data
    assert table.count(b"cc 8\n") == 1
    score = written(table.replace(b"cc 8\n", b"cc 8.\n"), "musicxml").data
    (piece,) = contigtools.read(score)
    assert [note.onset / piece.ticks_per_quarter for note in piece.notes] == [0, 1]
