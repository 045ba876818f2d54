import pytest
from mido import MetaMessage

from contigtools.formats.midi.reader import read
from contigtools.music.piece import Part
from tests.tools.midi_files import control, midi, named, off, on, port, program, sysex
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
    assert piece.notices == ["drum notes set aside, and kept only in MIDI output: 1"] * drums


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
