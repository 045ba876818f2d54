"""Compare our MusicXML reader with partitura's, and sort the differences by cause.

Usage: python tests/tools/compare_musicxml.py FILE...
"""

import sys
import warnings
from bisect import bisect_right
from collections import Counter, defaultdict
from pathlib import Path

from contigtools.formats.musicxml.document import unpack
from contigtools.formats.musicxml.reader import read

ROUNDING = 0.02  # quarters


def in_bars(notes, bar_starts):
    """Times count from the barline, so that one difference does not move all later notes."""
    bars = [bisect_right(bar_starts, onset + 1e-6) - 1 for onset, _, _ in notes]
    return Counter(
        (bar, pitch, round(onset - bar_starts[bar], 5), round(duration, 5))
        for bar, (onset, duration, pitch) in zip(bars, notes, strict=True)
    )


def our_notes(data):
    piece = read(data, "")
    quarter = piece.ticks_per_quarter
    starts = sorted({0, *(barline.time for barline in piece.barlines)})[:-1]
    notes = [(note.onset / quarter, note.duration / quarter, note.pitch) for note in piece.notes]
    stretched = {
        bisect_right(starts, note.onset) - 1
        for note in piece.notes
        if not all(head.rhythm for head in note.heads)
    }
    return in_bars(notes, [start / quarter for start in starts]), stretched


def their_notes(path):
    import partitura

    found = Counter()
    with warnings.catch_warnings(action="ignore"):
        for part in partitura.load_musicxml(str(path)).parts:
            notes, quarters = part.notes_tied, part.quarter_map
            onsets = quarters([note.start.t for note in notes])
            ends = quarters([note.start.t + note.duration_tied for note in notes])
            pitches = [note.midi_pitch for note in notes]
            rows = list(zip(onsets.tolist(), (ends - onsets).tolist(), pitches, strict=True))
            found += in_bars(rows, quarters([bar.start.t for bar in part.measures]).tolist())
    return found


def causes(data, theirs):
    """Counts of partitura's notes by how they compare, and of ours that it lacks."""
    plain, stretched = our_notes(data)
    with_cues, _ = our_notes(unpack(data).replace(b"<cue/>", b""))
    counts = Counter({"the same": (plain & theirs).total()})
    counts["cue notes"] = (with_cues & theirs).total() - counts["the same"]
    ours, lengths = list((with_cues - theirs).elements()), defaultdict(list)
    for note in (theirs - with_cues).elements():
        near = [n for n in ours if all(abs(a - b) < ROUNDING for a, b in zip(n, note, strict=True))]
        if near:
            ours.remove(near[0])
            counts["rounded tuplets"] += 1
        elif note[0] in stretched and (same := [n for n in ours if n[:2] == note[:2]]):
            ours.remove(same[0])
            counts["bars in two meters at once"] += 1
        else:
            lengths[note[1]].append(note[3])
    for pitch in {*lengths, *(note[1] for note in ours)}:
        own = [note[3] for note in ours if note[1] == pitch]
        if abs(sum(own) - sum(lengths[pitch])) >= ROUNDING:
            counts["unexplained"] += len(own) + len(lengths[pitch])
        elif len(own) == len(lengths[pitch]):
            counts["rounded tuplets"] += len(own)  # where the errors have added up
        else:
            side = "we" if len(own) < len(lengths[pitch]) else "partitura"
            counts[f"ties that only {side} merged"] += len(lengths[pitch])
    return +counts


if __name__ == "__main__":
    total = Counter()
    for name in sys.argv[1:]:
        try:
            theirs = their_notes(name)
        except StopIteration:
            print(name, "partitura cannot read it")
            continue
        counts = causes(Path(name).read_bytes(), theirs)
        print(name, dict(counts))
        total += counts
    print("total", dict(total))
