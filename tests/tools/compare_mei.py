"""Compare our MEI reader with verovio, note by note, and sort the differences by cause.

Usage: python -m tests.tools.compare_mei [-v] FILE...

Times count from the barline, so that one difference does not move all later notes. With -v, each
difference is printed. verovio can abort its process, so it runs in a child.
"""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path
from unittest.mock import patch
from xml.etree import ElementTree

from contigtools.errors import InputError
from contigtools.formats.mei import reader
from contigtools.formats.mei.tree import ID

ROUNDING = 0.01  # quarters
CHILD = """
import json, sys, verovio
verovio.enableLog(verovio.LOG_OFF)
toolkit = verovio.toolkit()
toolkit.setOptions({"breaks": "none", "mdivAll": True, "expandNever": True})
toolkit.loadData(sys.stdin.read())
notes, bar = {}, 0
for entry in toolkit.renderToTimemap({"includeMeasures": True}):
    bar = entry["qstamp"] if "measureOn" in entry else bar
    for name in entry.get("on", ()):
        pitch = toolkit.getMIDIValuesForElement(name).get("pitch")
        notes[name] = [entry["qstamp"] - bar, -entry["qstamp"], pitch]
    for name in entry.get("off", ()):
        notes.get(name, [0, 0])[1] += entry["qstamp"]
print(json.dumps(notes))
"""


def by_verovio(data):
    """A kern or MusicXML score as MEI."""
    script = "import sys, verovio; t = verovio.toolkit(); t.setOptions({'breaks': 'none'}); "
    script += "t.loadData(sys.stdin.read()); print(t.getMEI())"
    return subprocess.run([sys.executable, "-c", script], input=data, capture_output=True).stdout


def with_ids(path):
    ElementTree.register_namespace("", "http://www.music-encoding.org/ns/mei")
    root = ElementTree.parse(path).getroot()
    for number, element in enumerate(root.iter()):
        element.attrib.setdefault(ID, f"added-{number}")
    return ElementTree.tostring(root)


def their_notes(data):
    """Onset in the bar, duration and written pitch, by id; None if verovio fails."""
    child = subprocess.run([sys.executable, "-c", CHILD], input=data, capture_output=True)
    return None if child.returncode else json.loads(child.stdout)


def our_tones(data):
    """Each tone with its onset in the bar, duration and written pitch; None for one left out."""
    found, make_notes = [], reader._make_notes

    def record(bars, piece):
        make_notes(bars, piece)
        quarter = piece.ticks_per_quarter
        for bar in bars:
            for event in (event for place in bar.staves.values() for event in place.events):
                for tone in event.tones:
                    shift = event.place.state.transposition[1]
                    note = tone.note
                    row = note and (
                        note.onset / quarter,
                        note.duration / quarter,
                        note.pitch - shift,
                    )
                    found.append((bar, tone, row))

    with patch.object(reader, "_make_notes", record):
        reader.read(data, "")
    return found


def pitch_cause(tone, ours, theirs):
    stated = any("accid" in key for element in tone.element.iter() for key in element.attrib)
    if theirs < 0:
        return "note with no octave, to which verovio gives no pitch"
    if theirs == ours - 12 * tone.ottava:
        return "octave line, which verovio applies only in MIDI"
    if theirs == ours - 12 * tone.ottava - tone.alter and not stated:
        return "accidental implied by key, bar or tie, which verovio ignores"
    return "unexplained pitch"


def time_cause(bar, tone, source):
    """`source` has the file's own elements by id, before any copy is filled in."""
    event = tone.event
    before = [
        each
        for each in event.place.events
        if each.layer == event.layer and each.onset <= event.onset
    ]
    elements = [each.element for each in before]
    if any(each.get(ID) not in source or source[each.get(ID)].get("copyof") for each in elements):
        return "after a copy, which verovio leaves empty"
    if event.element.get("dur.ges"):
        return "@dur.ges, which verovio takes for the written value"
    if any(each.tag == "space" and not each.get("dur") for each in elements):
        return "after a space with no duration, a quarter to verovio"
    if any(not each.get("dur") for each in elements):
        return "after a note or chord with no duration, a quarter to verovio"
    if any(
        each.grace and each.onset in (event.onset, event.onset + event.length)
        for each in bar.events()
    ):
        return "beside a grace note, to which verovio gives time"
    if any(control.tag == "arpeg" for control in bar.controls):
        return "arpeggio, which verovio spreads"
    if any(each.tuplet != (1, 1) or each.element.get("tuplet") for each in before):
        return "tuplet that is nested, one of several spans, or given without its ratio"
    return "unexplained time"


def differences(data, theirs):
    """Yield the cause for each note, and what each side says."""
    source = {element.get(ID): element for element in ElementTree.fromstring(data).iter()}
    # verovio makes up a note for each empty copy.
    theirs = {name: row for name, row in theirs.items() if name in source}
    shared = {each.get("sameas", "")[1:] for each in source.values()}
    for bar, tone, ours in our_tones(data):
        name = tone.element.get(ID)
        other = theirs.pop(name, None)
        detail = f"bar {bar.number} staff {tone.staff()} {name}: ours {ours}, verovio's {other}"
        if ours is None:
            yield "drum or hidden cue note, which is no note of ours", detail
        elif name not in source or tone.repeats or source[name].get("copyof"):
            yield "copy, which verovio leaves empty", detail
        elif name in shared or source[name].get("sameas"):
            yield "sameas, which verovio plays once", detail
        elif other is None:
            yield "unexplained: not in verovio", detail
        else:
            causes = [pitch_cause(tone, ours[2], other[2])] if ours[2] != other[2] else []
            late = max(abs(ours[0] - other[0]), abs(ours[1] - other[1])) > ROUNDING
            if late and not tone.event.grace:
                causes.append(time_cause(bar, tone, source))
            yield from ((cause, detail) for cause in causes or ["the same"])
    yield from (("unexplained: only in verovio", name) for name in theirs)


def compare(path, verbose=False):
    try:
        reader.read(path.read_bytes(), path.name)
    except InputError as error:
        return Counter({f"file refused: {error}": 1})
    data = with_ids(path)
    theirs = their_notes(data)
    if not theirs:
        return Counter({"file of which verovio gives no notes": 1})
    counts = Counter(files=1)
    for cause, detail in differences(data, theirs):
        counts[cause] += 1
        if verbose and cause != "the same":
            print(f"  {path.name}: {cause}: {detail}")
    return counts


if __name__ == "__main__":
    total = Counter()
    for path in (Path(name) for name in sys.argv[1:] if name != "-v"):
        counts = compare(path, "-v" in sys.argv)
        print(path.name, dict(counts), flush=True)
        total += counts
    for cause, count in total.most_common():
        print(f"{count:8} {cause}")
