"""Checks the kern that `connect` writes for each score given, against outside readers.

    python -m tests.tools.check_kern_corpus [--policy NAME] [--stop SHARE] [--own-only] FILE...

Prints a line for each fault, and a count. Fails if there was any.
"""

import argparse
import sys
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from fractions import Fraction
from functools import cache

from contigtools.errors import InputError
from contigtools.formats import table
from contigtools.formats.kern.reader import read
from contigtools.notation.notating import notate
from contigtools.streams.cutting import sources
from tests.tools.shortcuts import separated, text_of, voiced_notes


def engraved_noteheads(text):
    import verovio

    verovio.enableLog(verovio.LOG_OFF)
    toolkit = verovio.toolkit()
    toolkit.setOptions({"inputFrom": "humdrum", "breaks": "none", "expandNever": True})
    return toolkit.loadData(text) and toolkit.getMEI().count("<note ")


@cache
def engraver():
    """A child process, since verovio may abort."""
    return ProcessPoolExecutor(1)


def labelled_notes(piece):
    ticks = piece.ticks_per_quarter
    return sorted(
        (Fraction(n.onset, ticks), Fraction(n.duration, ticks), n.spelling, n.voice, n.part)
        for n in voiced_notes(piece)
    )


def own_faults(piece, text):
    if labelled_notes(read(text.encode(), "out")) != labelled_notes(
        notate(piece, piece.recorded.voices)
    ):
        yield "the notes read back differently"
    if text_of(table.read(text_of(piece, "table").encode(), "out")) != text:
        yield "the kern differs after a table"


def outside_faults(text):
    from converter21.humdrum import HumdrumFile

    humdrum = HumdrumFile()
    if not (humdrum.readString(text) and humdrum.isValid):
        yield f"converter21 refuses it: {humdrum.parseError[:200]}"
        return
    piece = read(text.encode(), "out")
    heads = sum(len(note.heads) for note in piece.notes + piece.drums)
    try:
        drawn = engraver().submit(engraved_noteheads, text).result()
    except BrokenExecutor:
        engraver.cache_clear()
        yield "verovio aborts"
        return
    if drawn != heads:
        yield f"verovio has {drawn} of {heads} noteheads"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--policy", default="neural")
    parser.add_argument("--stop", type=float, default=1.0)
    parser.add_argument("--own-only", action="store_true", help="skip the outside readers")
    parser.add_argument("files", nargs="+")
    options = parser.parse_args()
    passed = failed = 0
    for source in sources(options.files):
        try:
            piece = source.read()
            piece = separated(piece, options.policy, stop=options.stop)
            text = text_of(piece)
            faults = [*own_faults(piece, text), *(() if options.own_only else outside_faults(text))]
        except InputError as error:
            faults = [f"refused at line {error.line}: {error.cause}"]
        for fault in faults:
            print(f"{source.name}: {fault}", flush=True)
        passed, failed = passed + (not faults), failed + bool(faults)
    print(f"{passed} passed, {failed} failed")
    return failed > 0


if __name__ == "__main__":
    sys.exit(main())
