"""Counts the markings in kern or MusicXML files, and in what `contigs | connect` makes of them.

    python -m tests.tools.count_markings FILE...

The counting is done on the text, not by the reader that it checks.
"""

import re
import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

from contigtools.formats import table
from contigtools.formats.kern.spines import stretches_of
from contigtools.formats.musicxml.document import unpack
from contigtools.streams import reading
from tests.tools.shortcuts import output_of, separated, text_of

SIGNS = {
    "kern": {
        "staccatos": r"['`]",
        "accents and tenutos": r"[\^~z]",
        "ornaments": r"[TtMmWwS$O]",
        "arpeggio signs": r":",
        "fermatas on notes": r"(?<!\S)[^r\s]*;[^r\s]*(?!\S)",
        "fermatas on rests": r"r\S*;|;\S*r",
        "grace notes": r"[qQ]+",
        "slurs": r"[({]",
    },
    "dynam": {"dynamics": r"[a-z]+", "hairpins": r"(?<!\S)[<>]"},
    "text": {"syllables": r"^."},
}


ELEMENTS = {
    "articulations": "articulations/*",
    "trills": "trill-mark",
    "fermatas": "fermata",
    "bowings and other techniques": "technical/*",
    "dynamics": "dynamics",
    "hairpins": "wedge[@type!='stop']",
    "words": "words",
    "slurs": "slur[@type='start']",
    "rehearsal marks": "rehearsal",
    "octave lines": "octave-shift[@type!='stop']",
    "two-note tremolos": "tremolo[@type='start']",
}


def count_musicxml(data):
    root = ElementTree.fromstring(unpack(data))
    return Counter({kind: len(root.findall(f".//{path}")) for kind, path in ELEMENTS.items()})


def count_kern(data):
    counts = Counter()
    for _, spines, records in stretches_of(data.decode(errors="replace").splitlines())[0]:
        for _, fields in records:
            if fields[0].startswith("!"):
                words = [field for field in fields if re.match("!+LO:TX.*:t=.|!!!OMD: *.", field)]
                counts["tempo and other words"] += len(words)
            elif fields[0][0] not in "*=":
                for spine, field in zip(spines, fields):
                    for kind, sign in (
                        SIGNS.get(spine.track.kind, {}).items() if field != "." else ()
                    ):
                        counts[kind] += len(re.findall(sign, field))
    return counts


def main(paths):
    before, after, reported = Counter(), Counter(), Counter()
    for path in map(Path, paths):
        is_kern = path.suffix == ".krn"
        format, count = ("kern", count_kern) if is_kern else ("musicxml", count_musicxml)
        (source,) = reading.read(path.read_bytes(), path.name, format)
        piece = table.read(text_of(source, "table").encode(), path.name)
        piece = separated(piece, "neural")
        output = output_of(piece, format)
        after += count(output.data)
        before += count(path.read_bytes())
        reported += source.left_out + output.report.left_out
    for kind in before:
        print(kind, before[kind], after[kind], sep="\t")
    print("reported as left out:", dict(reported))


if __name__ == "__main__":
    main(sys.argv[1:])
