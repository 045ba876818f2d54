"""Feeds damaged kern, tables and TSV to their readers, and writes out whatever they accept.

    python -m tests.tools.fuzz_readers SECONDS [FIRST_SEED]

Anything but a result that reads back, or an InputError, is printed with the seed that makes it.
"""

import random
import re
import signal
import sys
import time
import traceback
from dataclasses import replace
from functools import cache
from itertools import count
from pathlib import Path

from contigtools.errors import InputError
from contigtools.notation.notating import notate
from contigtools.streams import reading
from tests.tools.random_pieces import random_piece, values
from tests.tools.shortcuts import bytes_of, separated

PATIENCE = 10  # seconds of CPU time for one input
LONG = 20_000  # quarter notes; longer pieces are read, but take too long to write thousands of
WORDS = (
    "*^ *v *x *+ *- * **kern **text **dynam **harm *S/ossia *clefX *M0/4 *M3/0 *M7/9%5 *MM0 *>A1 "
    "*k[c##] *staff9 *stream:3 = == =:|! ! !! !!! !LO:TX:t=a !!!OMD:x . .. [ ] _ ( ) & q Q r R # - "
    "% 0 000 7 99999 -1 1e9 1e-9 nan inf 1/0 3/2 0.333 , ; : | \\ \" ' @ yy ٣ ² é \0 \ufeff"
)
SEPARATORS = [" ", "\t", "\n", "\r", ""]


@cache
def samples():
    cases = sorted((Path(__file__).parents[1] / "cases").glob("*/*.krn"))
    found = {"kern": [path.read_text(errors="replace") for path in cases], "table": [], "tsv": []}
    for format, texts in found.items():
        pieces = (random_piece(seed, voices=2, streams=seed % 2 == 1) for seed in range(20))
        texts += [bytes_of(piece, format).decode() for piece in pieces]
    return found


def damaged(seed):
    pick = random.Random(seed)
    format = pick.choice(["kern", "table", "tsv"])
    text = pick.choice(samples()[format])
    for _ in range(pick.choice([1, 1, 2, 4])):
        parts = re.split(pick.choice([r"(\n)", r"([\t\n])", r"(\s)", r"(\b)", r"(.)"]), text)
        at = pick.randrange(len(parts))
        word = pick.choice([pick.choice(WORDS.split() + SEPARATORS), pick.choice(parts)])
        parts[at] = pick.choice([word, word + parts[at], parts[at] + word])
        text = "".join(parts)
    return format, text.encode()


def try_input(format, data):
    """Whether the input was accepted."""
    try:
        pieces = reading.read(data, "fuzz", format)
        pieces = [piece for piece in pieces if piece.length < LONG * piece.ticks_per_quarter]
        for index, piece in enumerate(pieces):
            if not (piece.recorded and piece.recorded.is_connected):
                piece.notes = [replace(note, pin=0) for note in piece.notes]
                pieces[index] = separated(piece, stop=0.5)
        written = [
            (piece, to, bytes_of(piece, to)) for piece in pieces for to in ("kern", "table", "tsv")
        ]
    except InputError:
        return False
    for piece, to, output in written:
        expected = notate(piece, piece.recorded.voices) if to == "kern" else piece
        assert values(reading.read(output, "back", to)[0], "voice") == values(expected, "voice"), to
    return True


def stalled(*_):
    raise TimeoutError


def main(seconds, first_seed=0):
    signal.signal(signal.SIGPROF, stalled)
    accepted, faults = 0, set()
    for seed in count(first_seed):
        if time.process_time() > seconds:
            break
        signal.setitimer(signal.ITIMER_PROF, PATIENCE)
        try:
            accepted += try_input(*damaged(seed))
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            fault = f"{Path(place.filename).name}:{place.lineno} {type(error).__name__}"
            if fault not in faults:
                print(f"seed {seed}: {fault} {str(error)[:100]}", flush=True)
            faults.add(fault)
    signal.setitimer(signal.ITIMER_PROF, 0)
    print(f"{seed - first_seed} inputs, {accepted} accepted, {len(faults)} kinds of fault")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
