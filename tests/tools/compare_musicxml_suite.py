"""Compare our MusicXML reader with music21's: onset, duration and pitch of every note.

Usage: python -m tests.tools.compare_musicxml_suite FILE...
"""

import sys
import warnings
from collections import Counter
from fractions import Fraction
from pathlib import Path

from contigtools.errors import InputError
from contigtools.formats.musicxml.reader import read


def sounding(notes):
    """Who sounds when, whatever the ties: attacks less releases by time and pitch, and graces."""
    changes = Counter()
    for onset, duration, pitch in notes:
        changes[round(float(onset), 3), pitch, "note" if duration else "grace"] += 1
        changes[round(float(onset + duration), 3), pitch, "note"] -= bool(duration)
    return {place: change for place, change in changes.items() if change}


def their_notes(path):
    from music21 import converter

    with warnings.catch_warnings(action="ignore"):
        score = converter.parse(path, forceSource=True, storePickle=False).toSoundingPitch()
    return [
        (Fraction(item.offset), Fraction(item.quarterLength), round(pitch.ps))
        for item in score.flatten().notes
        if "Harmony" not in item.classes
        for pitch in item.pitches
    ]


def verdict(path):
    try:
        piece = read(path.read_bytes(), path.name)
    except InputError as error:
        return f"refused: {error}"
    quarter = piece.ticks_per_quarter
    ours = sounding((n.onset / quarter, n.duration / quarter, n.pitch) for n in piece.notes)
    try:
        theirs = sounding(their_notes(path))
    except Exception as error:
        return f"music21 fails: {str(error)[:80]}"
    if ours == theirs:
        return "the same"
    own, other = (sorted(a.items() - b.items())[:4] for a, b in ((ours, theirs), (theirs, ours)))
    return f"different: ours {own}, music21's {other}"


if __name__ == "__main__":
    total = Counter()
    for path in map(Path, sys.argv[1:]):
        found = verdict(path)
        total[found.partition(":")[0]] += 1
        if found != "the same":
            print(path.name, found)
    print(dict(total))
