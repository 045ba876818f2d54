"""Read performances and scores to train the tracker on, holding out whole works."""

from __future__ import annotations

import csv
import re
from collections import defaultdict
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from contigtools.errors import InputError
from contigtools.metrics.reference_files import TRUTH_ENDING
from contigtools.music import meter
from contigtools.music.piece import Note, Piece
from contigtools.streams.cutting import sources
from contigtools.timing.hearing import playing_of
from contigtools.training.timing.simulation import Playable
from contigtools.training.timing.takes import Take, Written, meter_columns

PERFORMANCES, CHORALES = "train/played-piano", "train/chorales/*.krn"
# Patterns of scores, and the share of the batches that each has. Performances have the rest.
SCORES = {
    "train/piano/*.mxl": 0.32,
    "train/quartets/*.mxl": 0.13,
    "train/ensembles/*.krn": 0.04,
    CHORALES: 0.015,
    "train/inventions/*.krn": 0.02,
    "train/wtc-i/*.krn": 0.025,
    "reading/wtc-preludes/wtc1*.krn": 0.01,
    "reading/joplin/*.krn": 0.02,
}
# Works to validate on, as the performances name them and then as the scores do.
HELD_OUT = re.compile(
    r"bach-\w+-bwv-8(57|62|68)|beethoven-piano-sonatas-(3|9|18|26)-|haydn-keyboard-sonatas-(39|49)"
    r"|chopin-(etudes-op-10-[38]|etudes-op-25-2|ballades-3|sonata-3-3)|mozart-piano-sonatas-12"
    r"|schubert-(impromptu-op142-3|moment|piano-sonatas-664)|schumann-(arabeske|kreisleriana-5)"
    r"|liszt-(transcendental-etudes-9|mephisto|sonata)|rachmaninoff-preludes-op-23|brahms-six"
    r"|wtc1[fp](12|17|23)|beethoven_piano_sonatas_(03|09|18|26)|mozart_sonatas_K332"
)
LEAST_ALIGNED = 0.85  # of the played notes
MATCH_SECONDS = 0.02


class Corpus(NamedTuple):
    works: list[list[Take]]  # the performances of each
    scores: dict[str, list[Playable]]  # by pattern


def read_corpus(folder: Path) -> Corpus:
    works = defaultdict(list)
    for file in _files(folder, f"{PERFORMANCES}/*.mid"):
        take = read_take(file)
        if np.isfinite(take.written.onsets).mean() >= LEAST_ALIGNED:
            works[re.sub(r"(-(no|extra)-.*)?--.*", "", file.stem)].append(take)
    scores = {
        pattern: [score for file in _files(folder, pattern) if (score := read_score(file))]
        for pattern in SCORES
    }
    return Corpus(list(works.values()), scores)


def _files(folder: Path, pattern: str) -> list[Path]:
    if not (files := sorted(folder.glob(pattern))):
        raise InputError(f"no {pattern} here; run `make corpus`", file=str(folder))
    return [file for file in files if not HELD_OUT.match(file.name)]


def _piece(file: Path) -> Piece:
    return next(iter(sources([str(file)]))).read()


@cache
def _number(text: str) -> float:
    return float(Fraction(text))


def read_take(file: Path) -> Take:
    playing = playing_of(_piece(file))[0]
    with file.with_suffix(TRUTH_ENDING).open(newline="") as truth:
        rows = list(csv.DictReader(truth, delimiter="\t"))
    columns = np.full((len(playing.onsets), len(Written._fields)), np.nan)
    if not rows:
        return Take(playing, Written(*columns.T))
    short_bars = {}  # the length of each, by where it ends
    values = []
    for row in rows:
        onset, duration, place, length = (
            _number(row[name]) for name in ("score_onset", "score_duration", "beat", "bar_length")
        )
        bar, *beats = meter_columns(row["meter"])
        if length < bar:  # a pickup, or the second part of a bar that a repeat sign cuts
            start = round(onset - place, 3)
            short_bars[round(start + length, 3)] = length
            place += (bar - length) * (not start or short_bars.get(start) == bar - length)
        values.append((onset, duration, place if length <= bar else np.inf, bar, *beats))
    # Pitch and onset in one number, so that the nearest key is the same note.
    keys = playing.pitches * 1e5 + playing.onsets
    order = np.argsort(keys)
    wanted = np.array([int(row["pitch"]) * 1e5 + float(row["onset"]) for row in rows])
    found = order[np.searchsorted(keys[order], wanted - MATCH_SECONDS).clip(0, len(keys) - 1)]
    is_same = np.abs(keys[found] - wanted) <= MATCH_SECONDS
    columns[found[is_same]] = np.array(values)[is_same]
    return Take(playing, Written(*columns.T))


def read_score(file: Path) -> Playable | None:
    """None if it has no meter."""
    piece = _piece(file)
    meters, bars, quarter = meter.Meters(piece), meter.Bars(piece), piece.ticks_per_quarter
    by_key = {(n.onset, n.grace_order, n.pitch): n for n in sorted(piece.notes, key=_duration)}
    notes = [note for _, note in sorted(by_key.items()) if meters.at(note.onset)]
    if not notes:
        return None
    seconds, has_tempo = meter.seconds(piece), any(sign.kind == "tempo" for sign in piece.signs)
    rows = [
        (
            note.onset / quarter,
            note.duration / quarter,
            bars.locate(note.onset)[1] / quarter,
            *meter_columns(meters.at(note.onset)),
            (seconds(note.onset + 1) - seconds(note.onset)) * quarter if has_tempo else np.nan,
        )
        for note in notes
    ]
    *written, quarter_seconds = np.array(rows).T
    pitches, strokes = np.array([(note.pitch, _strokes(note)) for note in notes]).T
    return Playable(Written(*written), pitches, strokes, quarter_seconds)


def _duration(note: Note) -> int:
    return note.duration


def _strokes(note: Note) -> int:
    marks = set(note.heads[0].marks if note.heads else "")
    if not note.duration:
        return note.grace_order
    return 40 if marks & set("tT") else 3 if marks & set("mMwWS$") else 1
