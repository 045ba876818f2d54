import random
from io import BytesIO
from itertools import accumulate
from pathlib import Path

import mido
import pytest

import contigtools
from tests.tools.lines import needless_chords, outer_notes, overlaps

JOBS = Path(__file__).parents[2] / "cases" / "jobs"
WINDS = "flute,oboe,clarinet,bassoon"


def table(notes):
    return ("onset\tduration\tpitch\n" + "".join(f"{a}\t{b}\t{c}\n" for a, b, c in notes)).encode()


def keyboard(seed, played=False):
    rng = random.Random(seed)
    return table(
        (
            time / 2 + played * rng.random() / 20,
            rng.choice([0.5, 0.5, 1, 2]) + played * rng.random() / 9,
            pitch,
        )
        for time in range(40)
        for pitch in rng.sample(range(36, 90), rng.randint(0, 5))
    )


def values(result):
    quarter = result.piece.ticks_per_quarter
    return sorted((n.onset / quarter, n.duration / quarter, n.pitch) for n in result.notes)


def most_keys_held(data):
    tracks = mido.MidiFile(file=BytesIO(data)).tracks
    changes = [[{"note_on": 1, "note_off": -1}.get(m.type, 0) for m in track] for track in tracks]
    return max(max(accumulate(track)) for track in changes)


@pytest.mark.parametrize("played", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_alone_it_keeps_every_note(seed, played):
    (piece,) = contigtools.read(keyboard(seed, played))
    result = contigtools.separate(piece, lines=True)
    assert (overlaps(result), most_keys_held(result.to_bytes("midi"))) == (0, 1)
    assert [(n.onset, n.pitch) for n in result.notes] == [(n.onset, n.pitch) for n in piece.notes]
    assert played or result.piece.notes == piece.notes


@pytest.mark.parametrize("played", [False, True])
@pytest.mark.parametrize(
    "options", [{"voices": 1}, {"voices": 3}, {"players": WINDS}, {"players": "sab"}]
)
@pytest.mark.parametrize("seed", range(3))
def test_with_too_few_voices_all_that_goes_is_counted(seed, options, played):
    (piece,) = contigtools.read(keyboard(seed, played))
    before = repr(piece)
    result = contigtools.separate(piece, lines=True, **options)
    assert repr(piece) == before
    assert overlaps(result) == 0
    assert set(result.voices) == set(range(1, options.get("voices", len(result.names)) + 1))
    gone = sum(n for kind, n in result.piece.left_out.items() if not kind.startswith("ends"))
    kept = {(note.onset, note.pitch) for note in result.notes}
    assert len(kept) + gone == len(piece.notes)
    if options == {"voices": 3} and not played:
        assert outer_notes(piece.notes, max) <= kept
    assert result.to_bytes("musicxml")


def test_held_notes_are_shortened_before_any_is_left_out():
    notes = [(0, 2, 48), (0, 2, 64), (0, 2, 79), (1, 1, 67)]
    result = contigtools.separate(table(notes), lines=True, voices=3)
    assert values(result) == [(0, 1, 64), (0, 2, 48), (0, 2, 79), (1, 1, 67)]
    assert result.piece.left_out == {"ends of held notes": 1}


def test_a_doubling_goes_before_the_third():
    chord = [(0, 1, pitch) for pitch in (48, 55, 60, 64, 72)]
    result = contigtools.separate(table(chord), lines=True, voices=3)
    assert [pitch for *_, pitch in values(result)] == [48, 64, 72]
    assert result.piece.left_out == {"doubled notes": 1, "inner notes": 1}


def test_a_dropped_notes_slur_and_staccato_stay_with_its_chord():
    kern = b"**kern\n(4e' 4c 4g\n4f) 4d 4a\n*-\n"
    written = contigtools.separate(kern, lines=True, voices=2).to_bytes().decode()
    assert "(4c'\t(4g'\n4d)\t4a)" in written


def test_grace_notes_overlap_nothing_in_midi():
    kern = b"**kern\n8dq\n4c\n8eq 8gq\n8fq\n4d\n*-\n"
    result = contigtools.separate(kern, lines=True)
    assert (most_keys_held(result.to_bytes("midi")), len(result.notes)) == (1, 6)


def test_the_overlaps_case():
    result = contigtools.separate(JOBS / "overlaps.mid", lines=True)
    assert most_keys_held(result.to_bytes("midi")) == 1
    assert len(result.notes) == len(next(contigtools.read(JOBS / "overlaps.mid")).notes)


def test_a_violins_double_stop_is_a_second_line_and_other_instruments_stay():
    bars = "".join(f"4C\t4{pitch}\n" for pitch in ("g", "a", "b", "a", "g 4b"))
    kern = f'**kern\t**kern\t**kern\n*I"Piano\t*I"Cello\t*I"Violin\n{bars}*-\t*-\t*-\n'
    kern = kern.replace("\n4C", "\n4E 4G\t4C").encode()
    names = contigtools.separate(kern, lines=True).names
    assert list(names.values()) == ["Violin 1", "Violin 2", "Cello", "Piano 1", "Piano 2"]


@pytest.mark.parametrize("music", [JOBS / "chords.mid", *map(keyboard, range(4))], ids=range(5))
def test_no_voice_has_a_chord_while_another_rests(music):
    assert needless_chords(contigtools.separate(music, voices=4), 4) == 0


def test_players_get_their_transpositions_clefs_and_programs():
    chords = [(time, 1, pitch) for time in range(4) for pitch in (43, 60, 64, 79)]
    result = contigtools.separate(table(chords), players="flute,clarinet,viola,cello")
    firsts = [part.recurse() for part in result.to_score().toWrittenPitch().parts]
    assert [part.notes[0].pitch.midi for part in firsts] == [79, 66, 60, 43]
    clefs = [part.getElementsByClass("Clef")[0].name for part in firsts]
    assert clefs == ["treble", "treble", "alto", "bass"]
    for source in table(chords), contigtools.separate(table(chords)).to_bytes("midi"):
        data = contigtools.separate(source, players="flute,clarinet,viola,cello").to_bytes("midi")
        programs = [
            m.program for m in mido.MidiFile(file=BytesIO(data)) if m.type == "program_change"
        ]
        assert programs == [73, 71, 41, 42]


def test_ranges_guide_the_assignment_and_what_is_beyond_them_is_listed():
    kern = b"**kern\n*M2/4\n=1\n4cc\n4b\n=2\n4G\n4F\n=3\n2AAA\n=4\n2GGG\n*-\n"
    result = contigtools.separate(kern, players="flute,bassoon")
    assert result.voices[2:] == [2] * 4
    assert "Bassoon: too low in bars 3, 4" in result.piece.notices


@pytest.mark.parametrize(
    "options, cause",
    [
        ({"players": "satb", "voices": 3}, "names 4 players"),
        ({"players": "satb", "stop": 0.5}, "whole voices"),
        ({"players": "flute,xyzzy"}, "named 'xyzzy'"),
        ({"lines": True, "policy": "ga1"}, "--lines needs --policy neural"),
        ({"lines": True, "piano": True}, "--lines does not go with --piano"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(contigtools.InputError, match=cause):
        contigtools.separate(keyboard(0), **options)
