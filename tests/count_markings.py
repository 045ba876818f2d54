"""Counts the markings in kern files, and in what `contigs | connect` makes of them.

    python -m tests.count_markings FILE...

The counting is done on the text, not by the reader that it checks.
"""

import re
import sys
from collections import Counter
from pathlib import Path

from contigtools.formats import table
from contigtools.formats.kern.reader import read
from contigtools.formats.kern.spines import blocks_of
from contigtools.formats.kern.writer import write
from contigtools.separation import Settings, separate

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


def count(text):
    counts = Counter()
    for _, spines, records in blocks_of(text.splitlines())[0]:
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
        source = read(path.read_bytes(), path.name)
        piece = table.read(table.write(source).encode(), path.name)
        separate(piece, Settings())
        after += count(write(piece))
        before += count(path.read_text(errors="replace"))
        reported += source.left_out + piece.left_out
    for kind in before:
        print(kind, before[kind], after[kind], sep="\t")
    print("reported as left out:", dict(reported))


if __name__ == "__main__":
    main(sys.argv[1:])
