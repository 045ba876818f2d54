"""Which voice each note of a performance belongs to.

The data set's alignment leads from a played note to a MusicXML note, and that note's onset and
pitch to a spine of the kern fugue. A note that leads to no spine, or to several, is left out.
"""

import csv
from collections import defaultdict
from fractions import Fraction
from functools import cache
from xml.etree import ElementTree

from contigtools.formats.kern.reader import read
from contigtools.music.mono import reduce_to_mono

LEAST_LISTED_SHARE = 0.85  # of the played notes; below it a performance is not used


def truth_table(alignment, musicxml, fugue):
    """TSV with the onset in seconds, pitch and part of played notes; None if too few are known."""
    onsets, parts = written_onsets(musicxml), parts_at(fugue)
    with alignment.open(newline="") as file:
        played = [
            row for row in csv.DictReader(file, delimiter="\t") if row["midi_id"] != "deletion"
        ]
    listed = []
    for row in played:
        note_id = row["xml_id"].split("-")[0]  # the rest counts the passes through a repeat
        found = parts.get((onsets.get(note_id), int(row["pitch"])), ())
        if len(found) == 1:
            listed.append((float(row["onset"]), int(row["pitch"]), *found))
    if len(listed) < LEAST_LISTED_SHARE * len(played):
        return None
    rows = (f"{onset:.4f}\t{pitch}\t{part}\n" for onset, pitch, part in sorted(listed))
    return "onset\tpitch\tpart\n" + "".join(rows)


@cache
def parts_at(fugue):
    """The spines, counted from the left, that have each onset and pitch."""
    piece = reduce_to_mono(read(fugue.read_bytes(), fugue.name))
    spines = max(note.part for note in piece.notes)
    parts = defaultdict(set)
    for note in piece.notes:
        onset = Fraction(note.onset, piece.ticks_per_quarter)
        parts[onset, note.pitch].add(spines + 1 - note.part)
    return parts


@cache
def written_onsets(musicxml):
    """Quarter notes from the start, by the `id` of a note, which the package's reader drops."""
    onsets = {}
    for part in ElementTree.parse(musicxml).iter("part"):
        time = end = onset = divisions = 0
        for measure in part:
            time = end
            for element in measure:
                divisions = int(element.findtext("divisions", divisions))
                duration = element.findtext("duration")
                length = Fraction(duration) / divisions if duration else 0
                if element.find("chord") is None:
                    onset = time
                    time += -length if element.tag == "backup" else length
                    end = max(end, time)
                if element.tag == "note":
                    onsets[element.get("id")] = onset
    return onsets
