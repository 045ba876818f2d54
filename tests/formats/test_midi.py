import random
from collections import Counter
from io import BytesIO

import mido
import pytest
from mido import Message, MetaMessage

import contigtools
from contigtools.errors import InputError
from contigtools.formats.midi.reader import read
from contigtools.music import meter
from contigtools.music.piece import Note, Piece
from contigtools.streams import reading
from tests.tools.shortcuts import bytes_of, output_of, with_voices
from tests.tools.xml_scores import notes_of


def on(pitch, channel=0, velocity=64):
    return Message("note_on", note=pitch, channel=channel, velocity=velocity)


def off(pitch, channel=0):
    return Message("note_off", note=pitch, channel=channel)


def midi(*tracks, ticks=4, type=1):
    """Each track is a list of (time, message)."""
    file = mido.MidiFile(type=type, ticks_per_beat=ticks)
    for events in tracks:
        track, now = file.add_track(), 0
        for time, message in events:
            track.append(message.copy(time=time - now))
            now = time
    buffer = BytesIO()
    file.save(file=buffer)
    return buffer.getvalue()


def events_of(data):
    """As mido reads them: track, time and message."""
    found = []
    for index, track in enumerate(mido.MidiFile(file=BytesIO(data)).tracks):
        now = 0
        for message in track:
            now += message.time
            found.append((index, now, message))
    return found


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
    assert "drum" in piece.notices[0]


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
    with pytest.raises((ValueError, LookupError, mido.KeySignatureError)):  # mido is as it was
        events_of(midi([(0, mido.UnknownMetaMessage(kind, data))]))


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
            piece.references = []
            assert notes_of(read(bytes_of(piece, "midi"), "test")) == notes_of(piece)
    assert 100 < refused < 1900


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
    load = Counter(channel for _, channel in strokes)
    assert set(load) == set(range(16)) - {9}
    assert max(load.values()) == 3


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


def test_unknown_chunks_are_skipped_and_uncounted_tracks_read():
    data = midi([(0, on(60)), (4, off(60))], [(0, on(48)), (4, off(48))])
    odd = data[:10] + b"\0\1" + data[12:14] + b"XFIH\0\0\0\2ab" + data[14:]
    assert notes_of(read(odd, "test")) == [(0, 1, 48), (0, 1, 60)]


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


def test_lyrics_that_a_score_will_lack_are_counted():
    piece = read(midi([(0, MetaMessage("lyrics", text="la")), (0, on(60)), (4, off(60))]), "test")
    assert output_of(piece).report.left_out == {"MIDI lyrics": 1}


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
