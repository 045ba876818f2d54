"""The figures of docs/timing.md: python -m tests.tools.timing_accuracy CORPUS [MEASURE]..."""

import csv
import random
import sys
from dataclasses import replace
from difflib import SequenceMatcher
from pathlib import Path
from statistics import fmean, mode

from contigtools.metrics.reference_files import TRUTH_ENDING, read_references
from contigtools.metrics.transcription import score_on_paper
from contigtools.music import meter
from contigtools.music.piece import Note, Piece
from contigtools.notation.notating import notate
from contigtools.timing.quantising import quantise
from contigtools.timing.steering import Steering
from tests.tools.exporting import exported, read, share_exact, values

TOUCHES = {
    "gate of 80%": {"gate": 0.8},
    "gate of 50%": {"gate": 0.5},
    "gap of 20 ticks": {"gap": 20 / 480},
    "overlap of 30 ticks": {"gap": -30 / 480},
    "delay of 40 ticks": {"delay": 40 / 480},
    "15 ms of jitter": {"gate": 0.9, "jitter": 0.015},
}


def rows_of(take):
    with take.with_suffix(TRUTH_ENDING).open(newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def scores(corpus):
    folders = "wtc-ii", "chorales", "quartets"
    return {name: [read(f) for f in sorted(corpus.glob(f"test/{name}/*.krn"))] for name in folders}


def with_true_meter(corpus):
    found = []
    for take in sorted(corpus.glob("test/played-piano/*.mid")):
        _, truth = next(read_references(str(take.with_suffix(TRUTH_ENDING)), mono=False))
        score = quantise(read(take), Steering(mode(row["meter"] for row in rows_of(take))))
        found.append(score_on_paper(truth, score, ()))
    yield "barlines", fmean(each.barlines for each in found)
    yield "steps", fmean(each.steps for each in found)


def downbeats(corpus):
    """Played notes are matched to the fugue by the pitches of each voice."""
    on_barlines, are_true = [], []
    for take in sorted(corpus.glob("test/performed/*.mid")):
        fugue, score = read(corpus / f"test/wtc-ii/{take.stem[:7]}.krn"), quantise(read(take))
        true, ours = meter.Bars(fugue), meter.Bars(score)
        onsets = {(round(n.played.onset, 2), n.pitch): n.onset for n in score.notes}
        rows, found = rows_of(take), []
        spines = max(note.part for note in fugue.notes)
        for part in range(1, spines + 1):
            written = sorted((n.onset, n.pitch) for n in fugue.notes if n.part == spines + 1 - part)
            played = [(float(r["onset"]), int(r["pitch"])) for r in rows if int(r["part"]) == part]
            matcher = SequenceMatcher(
                None, *([p for _, p in line] for line in (written, played)), False
            )
            for first, first_played, count in matcher.get_matching_blocks():
                for (onset, pitch), (seconds, _) in zip(
                    written[first:][:count], played[first_played:]
                ):
                    ours_at = onsets.get((round(seconds, 2), pitch))
                    if ours_at is not None:
                        found.append((not true.locate(onset)[1], not ours.locate(ours_at)[1]))
        on_barlines.append(fmean(ours for true, ours in found if true))
        are_true.append(fmean(true for true, ours in found if ours))
    yield "on barlines", fmean(on_barlines)
    yield "notes on our barlines that are downbeats", fmean(are_true)


def exports(corpus):
    """In one track, with the score's first meter."""
    pieces = [piece for each in scores(corpus).values() for piece in each]
    for name, touch in TOUCHES.items():
        chance, shares = random.Random(1), []
        for piece in pieces:
            written = sorted(row for row in values(piece) if row[1])
            signature = meter.Meters(piece).at(0)
            shares.append(
                share_exact(written, exported(written, chance, **touch, time_signature=signature))
            )
        yield name, fmean(shares)


def bare_scores(corpus):
    """Reduced to onset, duration and pitch."""
    for name, pieces in scores(corpus).items():
        spelled, signed, barred = [], [], []
        for piece in pieces:
            piece = replace(piece, notes=[note for note in piece.notes if note.duration])
            notes = [Note(note.onset, note.duration, note.pitch) for note in piece.notes]
            bare = Piece("", piece.ticks_per_quarter, notes, piece.length)
            both = piece, notate(bare, [note.part for note in piece.notes])
            pairs = list(zip(*(each.notes for each in both), strict=True))
            spelled.append(fmean(true.spelling == ours.spelling for true, ours in pairs))
            first = [[s.text for s in each.signs if s.kind == "key_signature"][:1] for each in both]
            signed.append((first[0] or [""]) == first[1])
            true, ours = (meter.beats(each, [n.onset for n in each.notes]) for each in both)
            barred.append(fmean(not a for a, b in zip(true, ours, strict=True) if not b) > 0.8)
        yield f"{name}, notes spelled as in the score", fmean(spelled)
        yield f"{name}, pieces with the right signature", fmean(signed)
        yield f"{name}, pieces with over 80% of barlines true", fmean(barred)


if __name__ == "__main__":
    for measure in with_true_meter, downbeats, exports, bare_scores:
        if measure.__name__ in sys.argv[2:] or not sys.argv[2:]:
            for label, share in measure(Path(sys.argv[1])):
                print(f"{measure.__name__}: {label}: {share:.1%}", flush=True)
