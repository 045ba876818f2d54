"""Checks that MIDI files sound the same after `connect`, by mido's reading of both.

    python -m tests.tools.check_midi_sound FOLDER_OR_FILE... [-- CONNECT_OPTION...]

It shares no code with the product. Tracks play together, and within a tick one after another.
It knows General MIDI files of types 0 and 1, so drums are what channel 10 plays.
"""

import subprocess
import sys
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from io import BytesIO
from pathlib import Path

import mido

# What each aspect of a note's sound is made of, by the first item of a setting's name.
ASPECTS = {
    "instrument": ("program",),
    "bend": ("bend", "parameter"),
    "controllers": ("control", "pressure"),
}
ROUTING = {"track_name", "instrument_name", "midi_port", "channel_prefix", "device_name"}


class Channel:
    def __init__(self):
        self.state, self.selected = {}, {}
        self.times, self.states = [-1], [{}]  # as each tick leaves it
        self.held = defaultdict(list)  # by key: notes whose own note-off is still to come
        self.pedalled = []

    def take(self, time, message):
        state = self.state = dict(self.state)
        if message.type == "program_change":
            bank = state.get(("control", 0), 0), state.get(("control", 32), 0)
            state["program",] = (*bank, message.program)
        elif message.type == "pitchwheel":
            state["bend",] = message.pitch
        elif message.type in ("aftertouch", "polytouch"):
            state["pressure", getattr(message, "note", -1)] = message.value
        else:
            self.control(time, message.control, message.value)
        if self.times[-1] == time:
            self.states[-1] = self.state
        else:
            self.times.append(time)
            self.states.append(self.state)
        if not self.is_pedalled():
            for note in self.pedalled:
                note["fades"] = time
            self.pedalled = []

    def control(self, time, number, value):
        if 98 <= number <= 101:
            self.selected = {n: v for n, v in self.selected.items() if n // 2 == number // 2}
            self.selected[number] = value
        elif number in (6, 38):
            self.state["parameter", number, *sorted(self.selected.items())] = value
        elif number == 121:
            reset = [("bend",), *(("control", n) for n in (1, 11, 64, 65, 66, 67))]
            self.state = {k: v for k, v in self.state.items() if k not in reset}
            self.selected = {}
        elif number >= 120:
            for notes in self.held.values():
                for note in [note for note in notes if note["start"] < time]:
                    notes.remove(note)
                    self.release(time, note)
        else:
            self.state["control", number] = value

    def is_pedalled(self):
        return self.state.get(("control", 64), 0) >= 64

    def release(self, time, note):
        note["end"] = time
        if self.is_pedalled():
            self.pedalled.append(note)
        else:
            note["fades"] = time


def play(data):
    """The file's notes, and its events that are on no channel."""
    file = mido.MidiFile(file=BytesIO(data), clip=True)
    timed = []
    for index, track in enumerate(file.tracks):
        time = port = 0
        for message in track:
            time += message.time
            port = message.port if message.type == "midi_port" else port
            timed.append((time, index, port, message))
    timed.sort(key=lambda item: item[0])
    channels, notes, others = defaultdict(Channel), [], set()
    for time, track, port, message in timed:
        if not hasattr(message, "channel") or message.is_meta:
            if message.type not in {*ROUTING, "end_of_track"}:
                others.add((time, message.hex()))
            continue
        channel = channels[port, message.channel]
        if message.type == "note_on" and message.velocity:
            note = {"start": time, "key": message.note, "velocity": message.velocity}
            note |= {"track": track, "port": port, "drum": message.channel == 9}
            notes.append(note | {"channel": channel, "state": channel.state})
            channel.held[message.note].append(notes[-1])
        elif message.type in ("note_on", "note_off"):
            held = channel.held[message.note]
            for note in held:
                note["stopped"] = note.get("stopped", time)  # as most synthesizers would have it
            if own := [note for note in held if note["track"] == track]:
                held.remove(own[0])
                channel.release(time, own[0])
        else:
            channel.take(time, message)
    return notes, others


def described(note, aspect, to_its_end=False):
    """One aspect of a note, with enough to tell which note it is."""
    identity = note["start"], note["key"], note["velocity"], note["drum"]
    if aspect == "notes":
        return identity, to_its_end and (note.get("end"), note.get("fades"))
    channel, kinds = note["channel"], ASPECTS[aspect]
    # Whether the pedal goes down just before or just after a key is all one.
    pedal = channel.states[bisect_right(channel.times, note["start"]) - 1].get(("control", 64))
    course = [(note["start"], note["state"] | {("control", 64): pedal})]
    if to_its_end and aspect != "instrument":
        first = bisect_left(channel.times, note["start"])
        last = bisect_right(channel.times, note.get("fades", note["start"]))
        course += zip(channel.times[first:last], channel.states[first:last], strict=True)
    changes = []
    for time, state in course:
        settings = frozenset(
            item for item in state.items() if item[0][0] in kinds and item[1] is not None
        )
        if not changes or settings != changes[-1][1]:
            changes.append((time, settings))
    return identity, tuple(changes)


def differences(source, result):
    """How many notes differ in each aspect, and how many other events are lost."""
    (before, events), (after, kept) = play(source), play(result)
    found = Counter(events=len(events - kept), added=max(len(after) - len(before), 0))
    # Where a key has too few note-offs, the file does not say which of its notes is left hanging.
    hanging = {(note["channel"], note["key"]) for note in before if "end" not in note}
    ended = [note for note in before if (note["channel"], note["key"]) not in hanging]
    for aspect in ("notes", *ASPECTS):
        for known, whole in ((before, False), (ended, True)):
            was, now = (
                Counter(described(n, aspect, whole) for n in each) for each in (known, after)
            )
            found[aspect] = max(found[aspect], (was - now).total())
    was, now = (
        Counter(described(n, "notes") for n in notes if n.get("stopped") == n["start"])
        for notes in (before, after)
    )
    found["silenced"] = (now - was).total()
    return +found


def main(arguments):
    split = arguments.index("--") if "--" in arguments else len(arguments)
    paths = [Path(each) for each in arguments[:split]]
    files = [f for p in paths for f in (sorted(p.rglob("*.mid")) if p.is_dir() else [p])]
    changed, notes, on_further_ports = Counter(), 0, Counter()
    for file in files:
        command = ["connect", file, "--to", "midi", *arguments[split + 1 :]]
        result = subprocess.run(command, capture_output=True, check=True).stdout
        if found := differences(file.read_bytes(), result):
            print(file.name, dict(found))
        changed += found
        played, _ = play(result)
        notes += len(played)
        on_further_ports += Counter({file: sum(note["port"] > 0 for note in played)})
    print(f"{len(files)} files, {notes:,} notes; changed: {dict(changed) or 'none'}")
    print(f"on a further port: {on_further_ports.total():,} notes in {len(on_further_ports)} files")
    return bool(changed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
