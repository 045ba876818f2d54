"""Which written note, and which voice, each note of a performance stands for.

The data set's alignment leads from a played note to a MusicXML note, and that note's onset and
pitch to a spine of the kern fugue. A note that leads to no spine, or to several, is left out.
"""

import csv
from collections import defaultdict
from fractions import Fraction
from functools import cache, lru_cache
from typing import NamedTuple
from xml.etree import ElementTree

from contigtools.formats.kern.reader import read
from contigtools.music.mono import reduce_to_mono

LEAST_LISTED_SHARE = 0.85  # of the played notes; below it a performance is not used


def truth_table(alignment, musicxml, fugue):
    """TSV with the onset in seconds, pitch and part of played notes; None if too few are known."""
    played, parts = aligned_notes(alignment, musicxml), parts_at(fugue)
    listed = []
    for onset, pitch, note in played:
        found = parts.get((note.score_onset, pitch), ()) if note else ()
        if len(found) == 1:
            listed.append((onset, pitch, *found))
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


class Written(NamedTuple):
    """Where a note stands in the score, in quarter notes. Tied notes are merged.

    A grace note has no duration, nor has a cue note, which spells out an ornament.
    """

    staff: int
    layer: str
    score_onset: Fraction
    score_duration: Fraction
    beat: Fraction
    meter: str
    bar_length: Fraction = Fraction(0)  # short of the meter's in a pickup


def aligned_notes(alignment, musicxml):
    """Each played note's onset in seconds and pitch, and its written note or None."""
    written = written_notes(musicxml)
    with alignment.open(newline="") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["midi_id"] != "deletion"]
    # What follows the hyphen counts the passes through a repeat.
    return [
        (float(row["onset"]), int(row["pitch"]), written.get(row["xml_id"].split("-")[0]))
        for row in rows
    ]


def score_table(alignment, musicxml, ornaments):
    """TSV with the onset in seconds, pitch and written note of each played note that has one."""
    rows = sorted(
        (onset, pitch, *note)
        for onset, pitch, note in aligned_notes(alignment, musicxml)
        if note and (ornaments or note.score_duration)
    )
    lines = [("onset", "pitch", *Written._fields), *((f"{t:.4f}", *rest) for t, *rest in rows)]
    return "".join("\t".join(map(str, line)) + "\n" for line in lines)


@lru_cache(maxsize=1)
def written_notes(musicxml):
    """By the `id` of a note, which the package's reader drops."""
    notes, staves_above = {}, 0
    for part in ElementTree.parse(musicxml).iter("part"):
        time = end = onset = divisions = 0
        meter, tied = "4/4", {}
        for measure in part:
            time = start = end
            in_bar = []
            for element in measure:
                divisions = int(element.findtext("divisions", divisions))
                if element.find("time/beats") is not None:
                    meter = f"{element.findtext('time/beats')}/{element.findtext('time/beat-type')}"
                duration = element.findtext("duration")
                length = Fraction(duration) / divisions if duration else 0
                if element.find("chord") is None:
                    onset = time
                    time += -length if element.tag == "backup" else length
                    end = max(end, time)
                if element.tag != "note":
                    continue
                name = element.get("id")
                key = tuple(e.text for e in element.findall("pitch/*"))
                staff = staves_above + int(element.findtext("staff", 1))
                layer = element.findtext("voice", "1")
                if element.find("tie[@type='stop']") is not None and (key, onset) in tied:
                    name = tied.pop((key, onset))
                    held = notes[name].score_duration + length
                    notes[name] = notes[name]._replace(score_duration=held)
                else:
                    value = length if element.find("cue") is None else 0
                    notes[name] = Written(staff, layer, onset, value, onset - start, meter)
                    in_bar.append(name)
                if element.find("tie[@type='start']") is not None and notes[name].score_duration:
                    tied[key, onset + length] = name
            notes |= {name: notes[name]._replace(bar_length=end - start) for name in in_bar}
        staves_above += int(part.findtext("measure/attributes/staves", 1))
    return notes
