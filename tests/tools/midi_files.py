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
