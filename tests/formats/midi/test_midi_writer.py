import random
from io import BytesIO
from pathlib import Path

import pytest
from mido import Message, MetaMessage

import contigtools
from contigtools.formats.midi.reader import read
from contigtools.formats.midi.writer import write
from contigtools.music.piece import Note, Part, Piece
from contigtools.music.voices import Group, Separation
from contigtools.streams import reading
from tests.tools.check_midi_sound import differences, play
from tests.tools.midi_files import (
    control,
    events_of,
    midi,
    named,
    off,
    on,
    port,
    program,
    random_band,
    sysex,
)
from tests.tools.shortcuts import bytes_of, with_voices
from tests.tools.xml_scores import notes_of

CASES = Path(__file__).parents[2] / "cases" / "midi"
PITCHED = [channel for channel in range(16) if channel != 9]


def written(piece, voices, **known):
    return write(piece, Separation.of(voices, **known)).data


def note(pitch, channel=0, start=0):
    return [(start, on(pitch, channel)), (start + 4, off(pitch, channel))]


def together(*lists):
    return sorted((event for each in lists for event in each), key=lambda event: event[0])


def places(data):
    """Track, port and channel of each note."""
    ports = {track: m.port for track, _, m in events_of(data) if m.type == "midi_port"}
    strokes = [(track, m) for track, _, m in events_of(data) if m.type == "note_on"]
    return [(track, ports.get(track, 0), m.channel) for track, m in strokes]


def texts(data, kind):
    return [
        (track, getattr(m, "name", None) or m.text)
        for track, _, m in events_of(data)
        if m.type == kind
    ]


@pytest.mark.parametrize("seed", range(40))
def test_any_band_sounds_the_same_in_any_voices(seed):
    chance = random.Random(seed)
    source = random_band(chance)
    piece = read(source, "test")
    most, by_part = chance.choice([2, 5, 20]), seed % 2
    result = written(
        piece, [chance.randint(1, most) + by_part * most * n.part for n in piece.notes]
    )
    assert not differences(source, result)
    assert notes_of(read(result, "test")) == notes_of(piece)


@pytest.mark.parametrize("seed", range(5))
def test_a_table_carries_the_whole_sound(seed):
    source = random_band(random.Random(seed))
    table = contigtools.separate(source, policy="ga1").to_bytes("table")
    assert not differences(source, contigtools.separate(table, policy="ga1").to_bytes("midi"))


def test_a_table_of_the_first_release_gives_the_sound_that_it_gave():
    (piece,) = contigtools.read(CASES / "released.table")
    result = written(piece, piece.recorded.voices)
    assert not differences((CASES / "released.mid").read_bytes(), result)
    assert places(result)[::2] == [(1, 0, 0), (2, 0, 1), (3, 0, 9)]


@pytest.mark.parametrize("merge", [False, True])
@pytest.mark.parametrize("name", ["band", "bend-per-pitch", "latin1"])
def test_separated_files_sound_the_same(name, merge):
    source = (CASES / f"{name}.mid").read_bytes()
    result = contigtools.separate(source, merge=merge).to_bytes("midi")
    assert not differences(source, result)
    assert {port for _, port, _ in places(result)} == {0}


def test_names_keep_their_bytes():
    source = (CASES / "latin1.mid").read_bytes()
    assert b"\xff\x03\x11Pr\xe9lude f\xfcr Orgel" in written(read(source, "test"), [1] * 4)


def test_what_is_not_separated_passes_through():
    sung = [(0, named("Ténor  solo ")), (0, MetaMessage("lyrics", text="la")), *note(60, 4)]
    keys = [(0, named("Piano")), *together(note(72, 2), note(48, 2))]
    kit, credit = [(0, named("Kit")), (0, program(8, 9)), *note(36, 9)], [(0, named("by me"))]
    piece = read(midi([(0, named("Song"))], keys, sung, kit, credit), "test")
    result = written(piece, [1, 2, 3], groups=(Group((1,)), Group((2,), is_kept=True)))
    names = ["Song", "Piano 1", "Piano 2", "Ténor  solo ", "Kit", "by me"]
    assert texts(result, "track_name") == list(enumerate(names))
    assert texts(result, "lyrics") == [(3, "la")]
    assert places(result) == [(1, 0, 2), (2, 0, 0), (3, 0, 4), (4, 0, 9)]


def full_band(*first_channel):
    others = [[(0, program(channel, channel)), *note(40, channel)] for channel in PITCHED[1:]]
    return midi([(0, sysex("7e7f0901")), (0, program(19)), *together(*first_channel)], *others)


def test_voices_share_their_channel_where_none_is_free():
    piece = read(full_band(note(72), note(60)), "test")
    result = written(piece, range(1, 17))
    assert places(result)[:3] == [(1, 0, 0), (2, 0, 0), (3, 0, 1)]
    programs = [(track, m.program) for track, _, m in events_of(result) if hasattr(m, "program")]
    assert programs[:2] == [(1, 19), (2, 19)]


def test_voices_that_cannot_share_take_the_same_channel_of_a_further_port():
    source = full_band(note(60), note(60, start=4))
    result = written(read(source, "test"), [2, *range(3, 17), 1])
    assert [place[1:] for place in places(result)[:3]] == [(0, 0), (1, 0), (0, 1)]
    assert sum(m.type == "sysex" for *_, m in events_of(result)) == 2
    assert not differences(source, result)


@pytest.mark.parametrize("setting", [sysex("41104212401140" + "7f10"), control(65, 127)])
def test_a_channel_that_cannot_be_copied_is_shared(setting):
    piece = read(midi([(0, setting), *together(note(72), note(60))]), "test")
    assert places(written(piece, [1, 2])) == [(1, 0, 0), (2, 0, 0)]


def test_drums_and_melody_stay_on_the_channels_that_were_set_for_them():
    setup = [(0, sysex("411042124011150218")), (0, sysex("41104212401015001b"))]
    source = midi(setup, note(36), together(note(72, 9), note(60, 9)))
    result = written(read(source, "test"), [1, 2])
    assert places(result) == [(1, 0, 9), (2, 0, 9), (3, 0, 0)]
    assert not differences(source, result)


@pytest.mark.parametrize("others", [0, 14])
def test_each_program_of_a_channel_gets_a_track_with_only_that_program(others):
    changing = [(0, program(73)), *note(72), (4, program(56)), *note(60, start=4)]
    piece = read(midi(changing, *(note(40, n) for n in PITCHED[1 : 1 + others])), "test")
    found = events_of(written(piece, [each.part for each in piece.notes]))
    programs = [(track, m.program) for track, _, m in found if hasattr(m, "program")]
    assert programs == [(1, 73), (2, 56)]


def test_a_source_keeps_its_ports():
    piece = read(midi([(0, port(2)), *note(72)], [(0, port(5)), *note(60)]), "test")
    assert places(written(piece, [1, 2])) == [(1, 2, 0), (2, 5, 0)]


@pytest.mark.parametrize("count", [3, 20])
def test_each_instrument_of_a_score_gets_its_program(count):
    numbers = range(1, count + 1)
    parts = {n: Part(program=40 + n) for n in numbers} | {1: Part("Flute")}
    piece = Piece("test", 1, [Note(0, 4, 90 - n, part=n) for n in numbers], 4, parts=parts)
    result = written(piece, numbers, groups=tuple(Group((n,), True) for n in numbers))
    programs = [each["state"]["program",][-1] for each in play(result)[0]]
    assert programs == [73, *range(42, 41 + count)]
    assert {port for _, port, _ in places(result)} == set(range(1 + count // 16))


def test_unisons_of_a_score_never_share_a_channel():
    piece = Piece("test", 1, [Note(0, 4, 60 + n // 2) for n in range(40)], 4)
    found = [place[1:] for place in places(written(piece, range(1, 41)))]
    assert all(upper != lower for upper, lower in zip(found[::2], found[1::2], strict=True))
    assert set(found) == {(0, channel) for channel in PITCHED}


BEND = Message("pitchwheel", pitch=99)
SOURCE = [(0, program(5)), (0, on(60)), (2, BEND), (4, off(60)), (4, control(64, 127))]


@pytest.mark.parametrize(
    ("changed", "aspect"),
    [
        ([SOURCE[1], SOURCE[0], *SOURCE[2:]], "instrument"),
        ([(0, control(0, 1)), *SOURCE], "instrument"),
        ([*SOURCE[:2], (3, BEND), *SOURCE[3:]], "bend"),
        ([(0, control(7, 3)), *SOURCE], "controllers"),
        ([*SOURCE[:3], SOURCE[4], SOURCE[3]], "notes"),
    ],
)
def test_the_checker_hears_a_change(changed, aspect):
    assert differences(midi(SOURCE), midi(changed))[aspect] == 1


def test_output_keeps_touch_tempo_pedal_and_drums():
    pedal = Message("control_change", control=64, value=127)
    keys = [(0, Message("program_change", program=6)), (1, on(72, velocity=99)), (2, pedal)]
    keys += [(3, on(48, velocity=20)), (7, off(48)), (9, off(72))]
    others = [(5, MetaMessage("set_tempo", tempo=400_001)), (5, Message("sysex", data=[1, 2]))]
    piece = read(midi(others, keys, [(6, on(36, 9)), (7, off(36, 9))], ticks=100), "test")
    piece = with_voices(piece, [1, 2])
    found = {
        (index, time, message.hex()) for index, time, message in events_of(bytes_of(piece, "midi"))
    }
    assert found >= {
        *(
            (0, 5, "FF 51 03 06 1A 81"),
            (0, 5, "F0 01 02 F7"),
            (3, 6, "99 24 40"),
            (3, 7, "89 24 40"),
        ),
        *((1, 0, "C0 06"), (1, 1, "90 48 63"), (1, 2, "B0 40 7F"), (1, 9, "80 48 40")),
        *((2, 0, "C1 06"), (2, 2, "B1 40 7F"), (2, 3, "91 30 14"), (2, 7, "81 30 40")),
    }
    assert read(bytes_of(piece, "midi"), "test").ticks_per_quarter == 100


def test_forty_voices_keep_off_the_drum_channel():
    piece = Piece("test", 1, [Note(0, 4, 90 - n, n) for n in range(1, 41)], 4)
    strokes = [
        (index, m.channel)
        for index, _, m in events_of(bytes_of(piece, "midi"))
        if m.type == "note_on"
    ]
    assert [index for index, _ in strokes] == list(range(1, 41))
    assert {channel for _, channel in strokes} == set(range(16)) - {9}


def test_a_pickup_and_a_change_of_meter_read_back():
    kern = b"**kern\n*k[b-]\n*M3/4\n4c\n=1\n2.d\n=2\n*M6/8\n2.e\n=3\n4f\n==\n*-\n"
    piece = read(bytes_of(reading.read(kern, "test", "kern")[0], "midi"), "test")
    assert [barline.time / 480 for barline in piece.barlines] == [1, 4, 7]
    assert [sign.text for sign in piece.signs] == ["3/4", "b-", "6/8"]


@pytest.mark.parametrize("seed", range(30))
def test_any_notes_read_back(seed):
    chance = random.Random(seed)
    notes = [
        Note(chance.randrange(40), chance.randrange(12), chance.randint(60, 63), 1 + n % 2)
        for n in range(40)
    ]
    piece = Piece("test", chance.choice([1, 7, 12, 143]), notes, 60)
    assert notes_of(read(bytes_of(piece, "midi"), "test")) == notes_of(piece)


def test_grace_notes_are_heard_before_their_beat_and_read_back():
    (piece,) = reading.read(b"**kern\n8qg\n4c\n8qc\n8qe\n4d\n*-\n", "test", "kern")
    data = bytes_of(piece, "midi")
    strokes = [(time, m.type[5:], m.note) for _, time, m in events_of(data) if hasattr(m, "note")]
    assert {(0, "on", 67), (60, "off", 67), (420, "on", 64), (480, "off", 64)} <= set(strokes)
    back = read(data, "test")
    assert notes_of(back) == notes_of(piece)
    assert [note.pitch for note in back.notes if note.onset] == [60, 64, 62]
    assert {note.part for note in back.notes} == {1}
    assert bytes_of(back, "midi") == data


def test_rounding_leaves_a_note_some_length():
    piece = Piece("test", 100_000, [Note(0, 1, 60)], length=1)
    assert read(bytes_of(piece, "midi"), "test").notes[0].duration == 1


def test_many_streams_share_a_channel_though_the_pedal_follows_their_releases():
    def beat(time):
        pedal = [(time + 4, control(64, 0)), (time + 4, control(64, 127))]
        return note(60 + time % 7, start=time) + pedal

    source = midi([event for time in range(0, 400, 4) for event in beat(time)])
    result = written(read(source, "test"), range(1, 101))
    assert not differences(source, result)
    assert {port for _, port, _ in places(result)} == {0}


def test_running_out_of_ports_is_reported():
    piece = Piece("test", 1, [Note(0, 4, 60)] * 242, 4)
    data, report = write(piece, Separation.of(range(1, 243)))
    assert report.notices[0].endswith("may not sound the same: 2")
    assert notes_of(read(data, "test")) == notes_of(piece)


def test_programs_stay_for_software_that_reads_each_track_on_its_own():
    import pretty_midi

    def by_track(data):
        instruments = pretty_midi.PrettyMIDI(BytesIO(data)).instruments
        return sorted((note.pitch, each.program) for each in instruments for note in each.notes)

    def chord(*pitches):
        return [(4, on(pitch)) for pitch in pitches] + [(8, off(pitch)) for pitch in pitches]

    held = [(0, program(28, 1)), (4, on(40, 1)), (4, on(47, 1)), (6, program(5, 1))]
    held += [(8, off(40, 1)), (8, off(47, 1))]
    source = midi([(0, program(66)), *chord(72, 76)], [(0, program(26)), *chord(55, 60)], held)
    result = contigtools.separate(source, policy="ga1").to_bytes("midi")
    assert by_track(result) == by_track(source)
    assert not differences(source, result)
