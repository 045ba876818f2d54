"""Small MIDI files, made and read by mido."""

from io import BytesIO

import mido
from mido import Message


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


def control(number, value, channel=0):
    return Message("control_change", control=number, value=value, channel=channel)


def program(number, channel=0):
    return Message("program_change", program=number, channel=channel)


def sysex(text):
    return Message("sysex", data=bytes.fromhex(text))


def port(number):
    return mido.MetaMessage("midi_port", port=number)


def named(name):
    return mido.MetaMessage("track_name", name=name)


def random_band(chance):
    """Crowded tracks, where strokes and settings often share a tick, in any order."""
    channels = [
        (port, channel) for port in range(chance.choice([1, 1, 2])) for channel in range(16)
    ]
    tracks = []
    for number, channel in chance.sample(channels, chance.choice([1, 3, 12, 16])):
        events, held = [(0, port(number))], set()
        for time in sorted(chance.randrange(24) for _ in range(40)):
            value, pitch = chance.randrange(1, 128), chance.randrange(60, 64)
            if chance.random() < 0.7:
                messages = [off(pitch, channel) if pitch in held else on(pitch, channel, value)]
                held ^= {pitch}
            else:
                parameter = (101, 0), (100, chance.choice([0, 2])), (6, 58 + value % 12)
                messages = chance.choice(
                    [
                        [program(value, channel)],
                        [control(0, value % 4, channel), program(value, channel)],
                        [control(chance.choice([0, 1, 7, 121]), value % 100, channel)],
                        [control(64, value, channel)],
                        [control(*pair, channel) for pair in parameter],
                        [Message("pitchwheel", pitch=value, channel=channel)],
                    ]
                )
            events += [(time, message) for message in messages]
        tracks.append(events + [(24, off(pitch, channel)) for pitch in held])
    return midi(*tracks)
