"""One damaged file through its reader, a policy and a writer."""

import random
from dataclasses import replace
from functools import partial
from pathlib import Path

from contigtools.errors import InputError
from contigtools.notation.notating import notate
from contigtools.streams import reading
from tests.tools.fuzz import events, records, trees, tunes
from tests.tools.random_pieces import random_piece, values
from tests.tools.shortcuts import bytes_of, separated

LONG = 20_000  # quarter notes; longer pieces are read, but take too long to write thousands of
DAMAGE = {
    "kern": records.damaged,
    "table": records.damaged,
    "tsv": records.damaged,
    "abc": tunes.damaged,
    "mei": partial(trees.damaged, trees.MEI),
    "musicxml": partial(trees.damaged, trees.MUSICXML),
    "midi": events.damaged,
}
ENDINGS = {"kern": "krn", "midi": "mid", "tsv": "csv"}
OPTIONS = [{"stop": 0.5}] * 4 + [{"policy": "neural"}, {"policy": "neural", "piano": True}]
LEAD_SHEET = b"""X:1
M:3/4
L:1/8
K:F
"F"!1!(F2 "Bbmaj7/D"!3![A2C2] c2-|"G7b9"c2 {d}B2) "C7"!4!!5!G2|]
V:2 perc
[Fg]g {c}!>![cg]g (3ccc-|c2 z2 F2|]
"""


def own_samples(format):
    cases = (Path(__file__).parents[2] / "cases").glob(f"*/*.{ENDINGS.get(format, format)}")
    samples = [path.read_bytes() for path in sorted(cases)]
    if format == "abc":
        return (
            samples
            + [LEAD_SHEET] * 8
            + [tunes.random_tune(random.Random(seed)).encode() for seed in range(40)]
        )
    if format == "mei":
        return samples
    pieces = (random_piece(seed, voices=2, streams=seed % 2 == 1) for seed in range(20))
    lead_sheet = bytes_of(separated(reading.read(LEAD_SHEET, "sheet", "abc")[0]), format)
    return samples + [bytes_of(piece, format) for piece in pieces] + [lead_sheet] * 8


def damaged(format, samples, seed):
    pick = random.Random(seed)
    return DAMAGE[format](pick.choice(samples), pick)


def try_seed(format, samples, seed):
    """Whether the input was accepted."""
    pick = random.Random(-seed)
    try:
        for piece in reading.read(damaged(format, samples, seed), "fuzz", format):
            check_notes(piece)
            if piece.length < LONG * piece.ticks_per_quarter:
                check_output(piece, pick)
    except InputError:
        return False
    return True


def check_notes(piece):
    assert all(max(map(abs, part.transposition)) < 100 for part in piece.parts.values())
    for note in piece.notes + piece.drums:
        assert 0 <= note.onset <= note.onset + note.duration <= piece.length
        assert not note.heads or sum(head.duration for head in note.heads) == note.duration
        assert 0 <= note.pitch < 128


def check_output(piece, pick):
    if not (piece.recorded and piece.recorded.is_connected):
        piece.notes = [replace(note, pin=0) for note in piece.notes]
        piece = separated(piece, **pick.choice(OPTIONS))
    to = pick.choice(["kern", "table", "tsv", "musicxml", "midi"])
    output = bytes_of(piece, to)
    if not piece.notes:
        return
    try:
        back = reading.read(output, "back", to)[0]
    except InputError as error:
        raise AssertionError(f"{to} does not read back: {error}") from None
    if piece.drums and to in ("table", "kern", "musicxml"):
        assert len(back.drums) == len(piece.drums), to
    if to in ("table", "tsv"):
        assert values(back, "voice") == values(piece, "voice"), to
    elif to != "midi" and not any(piece.recorded.hands):
        score = notate(piece, piece.recorded.voices)
        is_played = any(note.played for note in score.notes)  # a trill's strokes become a sign
        found, wanted = (
            [v for v in values(each) if v[1] or not is_played] for each in (back, score)
        )
        assert found == wanted, to
    else:
        assert back.notes or not any(note.duration for note in piece.notes), to
