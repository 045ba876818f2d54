import random

import mido
import pytest
from mido import Message, MetaMessage

import contigtools
from contigtools.errors import InputError
from contigtools.formats.midi.reader import read
from contigtools.music import meter
from contigtools.music.piece import Part
from tests.tools.midi_files import control, midi, named, off, on, port, program, sysex
from tests.tools.shortcuts import bytes_of, output_of
from tests.tools.xml_scores import notes_of

GS_RESET, XG_ON, GM_ON = sysex("4110421240007f0041"), sysex("43104c00007e00"), sysex("7e7f0901")


def note(pitch=60, channel=0, start=0):
    return [(start, on(pitch, channel)), (start + 4, off(pitch, channel))]


def after(messages, channel):
    return read(midi([(0, each) for each in messages] + note(60, channel)), "test")


def bank(number, channel):
    return [control(0, number, channel), program(0, channel)]


def test_the_shared_cases(shared):
    files = sorted((shared / "cases" / "reading").glob("midi-*.mid"))
    assert files
    for file in files:
        rows = file.with_suffix(".notes.tsv").read_text().splitlines()[1:]
        expected = sorted(tuple(map(int, row.split())) for row in rows)
        assert notes_of(read(file.read_bytes(), "test")) == expected, file.name


@pytest.mark.parametrize(
    ("messages", "channel", "drums"),
    [
        ([sysex("41104212401a15020f")], 10, True),
        ([sysex("411042124011150218")], 0, True),
        ([sysex("41104212401015001b")], 9, False),
        ([sysex("41104212401015001b"), GS_RESET], 9, True),
        ([sysex("41104212401a15020f"), GM_ON], 10, False),
        ([sysex("43104c08030702")], 3, True),
        ([sysex("43104c08090700")], 9, False),
        (bank(120, 2), 2, True),
        (bank(120, 2)[:1], 2, False),
        (bank(120, 2) + bank(121, 2), 2, False),
        (bank(121, 9), 9, False),
        ([XG_ON, *bank(127, 2)], 2, True),
        ([XG_ON, *bank(0, 9)], 9, False),
        ([XG_ON, program(0, 9)], 9, True),
        ([GS_RESET, *bank(127, 2)], 2, False),
        ([GS_RESET, *bank(0, 9)], 9, True),
    ],
)
def test_drums_are_where_the_file_puts_them(messages, channel, drums):
    piece = after(messages, channel)
    assert len(piece.notes) == (not drums)
    assert sum(event.is_stroke for event in piece.midi_events) == drums


@pytest.mark.parametrize(
    ("messages", "pitch"),
    [
        ([control(101, 0), control(100, 2), control(6, 66)], 62),
        ([control(101, 0), control(100, 0), control(6, 12)], 60),
        ([control(101, 0), control(100, 2), control(99, 1), control(6, 66)], 60),
        ([sysex("7f7f0404003f"), sysex("43104c0800084c")], 71),
        ([sysex("41104212400005423f"), sysex("411042124011163400")], 50),
        ([sysex("7f7f0404003f"), GM_ON], 60),
    ],
)
def test_a_note_has_the_pitch_that_it_sounds(messages, pitch):
    assert [each.pitch for each in after(messages, 0).notes] == [pitch]


@pytest.mark.parametrize("number", [120, 123, 126])
def test_all_notes_off_ends_its_channels_notes_in_any_track(number):
    keys = [(0, on(60)), (0, on(48, 1)), (8, on(60)), (12, off(60)), (16, off(48, 1))]
    piece = read(midi(keys, [(0, control(number, 0)), (4, control(number, 0))]), "test")
    assert notes_of(piece) == [(0, 1, 60), (0, 4, 48), (2, 1, 60)]
    assert not piece.notices


@pytest.mark.parametrize(
    "ports",
    [(port(0), port(1)), [MetaMessage("device_name", name=name) for name in "AB"]],
)
def test_a_channel_on_another_port_is_another_channel(ports):
    first = [(0, ports[0]), (0, program(73)), (2, control(123, 0)), *note(72, start=4)]
    piece = read(midi(first, [(0, ports[1]), (0, program(42)), *note(48)]), "test")
    assert [part.program for part in piece.parts.values()] == [73, 42]
    assert notes_of(piece) == [(0, 1, 48), (1, 1, 72)]


def test_each_program_of_a_channel_is_a_part():
    events = [(0, named("Song")), (0, program(73)), *note(), (4, program(56)), *note(62, start=4)]
    events += [(8, program(73)), *note(64, start=8), *note(48, 1, start=12)]
    piece = read(midi(events, type=0), "test")
    assert [each.part for each in piece.notes] == [1, 2, 1, 3]
    assert list(piece.parts.values()) == [Part(program=73), Part(program=56), Part()]
    assert piece.references == [("OTL", "Song")]


def test_a_program_may_come_from_another_track():
    solo = [(0, named("Solo")), (0, MetaMessage("instrument_name", name="Oboe")), *note()]
    assert read(midi([(0, program(68))], solo), "test").parts == {1: Part("Solo", "Oboe", 68)}


def test_the_tracks_of_type_2_follow_each_other():
    piece = read(midi(note(60), note(62), type=2), "test")
    assert notes_of(piece) == [(0, 1, 60), (1, 1, 62)]


def test_text_keeps_its_bytes():
    piece = read(midi([(0, named("Prélude"))], [(0, named("FlÃ¶te")), *note()]), "test")
    assert piece.references[0][1].encode("utf-8", "surrogateescape") == b"Pr\xe9lude"
    assert piece.parts[1].name == "Flöte"


def spans(events):
    return [(note.onset, note.duration) for note in read(midi(events), "test").notes]


def test_overlapping_equal_pitches_end_in_order():
    assert spans([(0, on(60)), (2, on(60)), (3, off(60)), (8, on(60, velocity=0))]) == [
        (0, 3),
        (2, 6),
    ]


def test_a_missing_note_off_changes_no_other_note():
    events = [(0, on(60)), (4, on(60)), (5, off(60)), (8, on(60)), (9, off(60)), (12, on(62))]
    assert spans(events) == [(0, 4), (4, 1), (8, 1), (12, 4)]


def test_an_unknown_meta_event_keeps_its_time():
    data = midi([(4, MetaMessage("marker", text="x")), (4, on(60)), (8, off(60))])
    assert notes_of(read(data.replace(b"\xff\x06", b"\xff\x08"), "test")) == [(1, 1, 60)]


def test_channels_of_one_track_are_parts_and_drums_are_not_notes():
    events = [(0, on(48, 3)), (0, on(72)), (0, on(36, 9)), (4, off(48, 3)), (4, off(72))]
    piece = read(midi(events, type=0), "test")
    assert {note.pitch: note.part for note in piece.notes} == {72: 1, 48: 2}
    assert [event.data[1] for event in piece.midi_events if event.is_stroke] == [36]


def test_seconds_follow_the_tempo_map():
    tempos = [
        (0, MetaMessage("set_tempo", tempo=333_333)),
        (8, MetaMessage("set_tempo", tempo=10**6)),
    ]
    piece = read(midi(tempos, [(12, on(60)), (16, off(60))]), "test")
    assert meter.seconds(piece)(12) == pytest.approx(1.666666, abs=1e-9)


def test_time_code_gives_seconds():
    piece = read(midi([(1500, on(60)), (2000, off(60))], ticks=-25 * 256 + 40), "test")
    assert meter.seconds(piece)(piece.notes[0].onset) == pytest.approx(1.5)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (midi([(0, on(60)), (4, off(60))])[:-5], "cut short"),
        (midi([], ticks=0), "no unit of time"),
        (b"%PDF-1.4", "not a MIDI file"),
        (midi([(0, on(60)), (2**27, off(60))]), "quarter notes"),
    ],
    ids=range(4),
)
def test_refusals(data, cause):
    with pytest.raises(InputError, match=cause):
        read(data, "test")


@pytest.mark.parametrize(
    ("kind", "data"), [(0x59, [0, 255]), (0x59, [12, 0]), (0x58, [3, 2]), (0x54, [0, 99, 0, 0, 0])]
)
def test_a_damaged_meta_event_costs_no_note(kind, data):
    def with_event(event):
        return read(midi([(0, on(60)), (3, event), (4, off(60))]), "test")

    piece = with_event(mido.UnknownMetaMessage(kind, data))
    assert piece.notes == with_event(MetaMessage("marker")).notes
    assert (piece.signs, piece.left_out) == ([], {"damaged meta events": 1})


def test_a_file_in_a_riff_wrapper_is_read():
    plain = midi([(0, on(60)), (4, off(60))])
    chunks = b"RMIDdata" + len(plain).to_bytes(4, "little") + plain + b"LIST\4\0\0\0INFO"
    wrapped = b"RIFF" + len(chunks).to_bytes(4, "little") + chunks
    assert next(contigtools.read(wrapped)).notes == read(plain, "test").notes


def test_damaged_files_give_a_piece_or_a_refusal():
    signs = [(0, MetaMessage(kind)) for kind in ("set_tempo", "time_signature", "key_signature")]
    clean = midi([*signs, (0, Message("sysex", data=[1]))], [(0, on(60)), (4, off(60))])
    chance, refused = random.Random(1), 0
    for _ in range(2000):
        data = bytearray(clean)
        data[chance.randrange(len(data))] = chance.randrange(256)
        try:
            piece = read(bytes(data), "test")
        except InputError:
            refused += 1
        else:
            assert notes_of(read(bytes_of(piece, "midi"), "test")) == notes_of(piece)
    assert 100 < refused < 1900


def test_lyrics_reach_a_score():
    piece = read(midi([(0, MetaMessage("lyrics", text="la")), (0, on(60)), (4, off(60))]), "test")
    assert b"c\tla\n" in output_of(piece).data


def test_a_score_shows_the_tempo_that_was_meant():
    tempo = MetaMessage("set_tempo", tempo=714286)
    piece = read(midi([(0, tempo), (0, on(60)), (4, off(60))]), "test")
    assert b"*MM84\n" in bytes_of(piece, "kern")


def test_quantised_kern_can_be_scored_against_the_playing(tmp_path):
    times = [0, 251, 497, 763, 1009, 1277, 1511, 1789]
    strokes = [((time, on(60 + i)), (time + 233, off(60 + i))) for i, time in enumerate(times)]
    data = midi([event for pair in strokes for event in pair], ticks=480)
    truth = tmp_path / "take.truth.tsv"
    rows = [f"{time / 960}\t{60 + i}\t{1 + i // 4}\n" for i, time in enumerate(times)]
    truth.write_text("onset\tpitch\tpart\n" + "".join(rows))
    kern = contigtools.separate(data, voices=1).to_bytes("kern")
    counts = contigtools.evaluate(kern, truth)
    assert (counts.notes, counts.recall, counts.precision) == (8, 1, 6 / 7)
    (piece,) = contigtools.read(kern)
    assert [note.played.onset for note in piece.notes][:2] == [0, 0.2615]


@pytest.mark.parametrize(
    "damaged", ["b0", "c08049", "49", "ff05", "ff0509", "c049 1", "c049 1 256"]
)
def test_a_table_with_a_damaged_event_is_refused(damaged):
    table = bytes_of(after([program(73)], 0), "table").replace(b"c049 1 0", damaged.encode())
    with pytest.raises(InputError, match="'vsep-event' is damaged"):
        list(contigtools.read(table))
