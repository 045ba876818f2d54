import random

import pytest
from mido import Message, MetaMessage

from contigtools.errors import InputError
from contigtools.formats.midi.parsing import parse
from tests.tools.midi_files import control, events_of, midi, named, off, on, program, sysex

END = "00ff2f00"
NOTE = "00903c50 04803c00"
MESSAGES = [(0, b"\x90\x3c\x50"), (4, b"\x80\x3c\x00")]


def header(tracks=1, kind=1):
    return b"MThd" + bytes([0, 0, 0, 6, 0, kind, 0, tracks, 0, 4])


def track(text=NOTE + END, off_by=0):
    body = bytes.fromhex(text)
    return b"MTrk" + (len(body) + off_by).to_bytes(4) + body


@pytest.mark.parametrize("seed", range(20))
def test_messages_are_those_that_mido_reads(seed):
    chance = random.Random(seed)

    def message():
        value, channel = chance.randrange(128), chance.randrange(2)
        return chance.choice(
            [
                *(on(value, channel), off(value, channel), program(value, channel)),
                *(control(value, value, channel), sysex("01" * 2 * value), named("é" * 2 * value)),
                Message("pitchwheel", pitch=value * 60, channel=channel),
                Message("aftertouch", value=value, channel=channel),
                Message("polytouch", note=value, channel=channel),
                MetaMessage("set_tempo", tempo=value * 1000),
            ]
        )

    times = [sorted(chance.randrange(2 ** chance.randrange(27)) for _ in range(50)) for _ in "ab"]
    data = midi(*[[(time, message()) for time in each] for each in times])
    ours = [(n, *item) for n, each in enumerate(parse(data).tracks) for item in each.messages]
    theirs = [(n, t, bytes(m.bytes())) for n, t, m in events_of(data) if m.type != "end_of_track"]
    assert ours == theirs


TWO_TRACKS = {
    "counted as one": header(1) + track() + track(),
    "stray bytes": header(2) + b"\1\2" + track() + b"\x85\x10\xff" + track() + b"\x1a",
    "a foreign chunk": header(2) + track() + b"XFIH\0\0\0\6MTrk.." + track(),
    "lengths too short": header(2) + track(off_by=-4) + track(off_by=-7),
    "lengths too long": header(2) + track(off_by=3) + track(off_by=900),
    "a length that takes in the next track": header(2) + track(off_by=20) + track(),
    "no end of track": header(2) + track(NOTE) + b"XFIH\0\0\0\2ab" + track(NOTE),
    "an early end of track": header(2) + track(END + NOTE + END) + track(),
    "padding": header(2) + track(NOTE + END + "000000") + track(),
    "the last byte missing": (header(2) + track() + track())[:-1],
    "a wrapper": bytes(128) + header(2) + track() + track(),
}


@pytest.mark.parametrize("case", TWO_TRACKS)
def test_whole_tracks_are_read(case):
    file = parse(TWO_TRACKS[case])
    assert [each.messages for each in file.tracks] == [MESSAGES] * 2
    assert not file.notices


def test_a_track_that_is_only_promised_is_reported():
    assert parse(header(2) + track()).notices == [
        "the MIDI header counts 2 tracks, but the file has 1"
    ]


@pytest.mark.parametrize("between", ["f0027ef7", "f701f8", "ff010141", "f8", "f20102"])
def test_running_status_outlives_other_messages(between):
    (found,) = parse(header() + track(f"00903c50 00{between} 043c00" + END)).tracks
    assert found.messages[-1] == (4, b"\x90\x3c\x00")


REFUSED = {
    "cut short in its header": header()[:12],
    "cut short in track 2, at byte 47": (header(2) + track() + track())[:-7],
    "cut short in track 1, at byte 26": (header() + track())[:-8],
    "counts 2 tracks, but the file has 1: what starts at byte 34 is no track": (
        header(2) + track() + track().replace(b"MTrk", b"MTrx")
    ),
    "counts 1 tracks, but the file has 0": header(),
    "second MIDI header at byte 34": (header() + track()) * 2,
    "gives type 7": header(2, 7) + track() * 2,
    "track 1, byte 22: data comes before any status byte": header() + track("003c50" + END),
    "track 1, byte 22: a time or a length has more": header() + track("8080808080" + NOTE + END),
    "track 1, byte 30: an event runs past the end": header() + track(NOTE + "00ff0170" + END),
    "track 2, byte 42: a note has key 200": header(2) + track() + track("0090c850" + END),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_its_cause_and_place(cause):
    with pytest.raises(InputError, match=cause):
        parse(REFUSED[cause])
