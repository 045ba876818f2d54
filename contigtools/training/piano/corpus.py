"""Read the piano scores and performances, and hold out whole composers for validation."""

from __future__ import annotations

import csv
import re
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from contigtools.errors import InputError
from contigtools.metrics.reference_files import TRUTH_ENDING
from contigtools.music.piece import Piece
from contigtools.separation.neural.features import Notes
from contigtools.separation.observing import observe
from contigtools.streams.cutting import sources
from contigtools.training.piano.examples import PianoExample, Printed, labelled

HELD_OUT = re.compile("tchaikovsky|dvorak|haydn|scriabin|brahms|glinka")
TAKES = 3  # of one work
LEAST_ALIGNED = 0.85  # of a performance's notes


_fraction = cache(Fraction)


def _read(file: Path) -> Piece:
    return next(iter(sources([str(file)]))).read()


def _scores(files: list[Path]) -> Iterator[PianoExample]:
    for file in files:
        piece = _read(file)
        texture, positions = observe(piece)
        notes = [piece.notes[position] for position in positions]
        places = [
            Printed(note.staff or note.part, (note.part, note.layer), note.onset, end)
            for note, end in zip(notes, texture.ends, strict=True)
        ]
        yield labelled(Notes.of(texture), places)


def _truth(take: Path) -> Iterator[tuple[dict[str, str], Printed]]:
    with take.with_suffix(TRUTH_ENDING).open(newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            onset = _fraction(row["score_onset"])
            end = onset + _fraction(row["score_duration"])
            yield row, Printed(int(row["staff"]), row["layer"], float(onset), float(end))


def _played_scores(takes: list[Path]) -> Iterator[PianoExample]:
    """A work's score, as far as its performances have the notes."""
    beats = {
        (int(row["pitch"]), place): float(_fraction(row["beat"]))
        for take in takes
        for row, place in _truth(take)
        if place.end > place.onset
    }
    if beats:
        pitches, places = zip(*beats, strict=True)
        onsets, ends = np.array([place[2:] for place in places]).T
        notes = Notes(onsets, ends, np.array(pitches, np.int16), np.array([*beats.values()]))
        yield labelled(notes, places)


def _performances(takes: list[Path]) -> Iterator[PianoExample]:
    for take in takes:
        texture, _ = observe(_read(take))
        aligned = {
            (int(row["pitch"]), round(float(row["onset"]) * 100) + error): place
            for row, place in _truth(take)
            for error in (-1, 0, 1)
        }
        places = [
            aligned.get((pitch, round(onset * 100)))
            for pitch, (onset, _) in zip(texture.pitches, texture.played or (), strict=False)
        ]
        if sum(map(bool, places)) >= LEAST_ALIGNED * len(texture.pitches):
            yield labelled(Notes.of(texture), places)


class PianoKind(NamedTuple):
    name: str
    files: str  # a pattern under the corpus
    share: float  # of the training
    read: Callable[[list[Path]], Iterator[PianoExample]]  # the files of one work


KINDS = (
    PianoKind("scores", "train/piano/*.mxl", 0.53, _scores),
    PianoKind("scores of performances", "train/played-piano/*.mid", 0.14, _played_scores),
    PianoKind("rags", "reading/joplin/*.krn", 0.04, _scores),
    PianoKind("performances", "train/played-piano/*.mid", 0.29, _performances),
)


class PianoCollection(NamedTuple):
    kind: PianoKind
    training: list[PianoExample]
    held_out: list[PianoExample]


def read_corpus(folder: Path) -> list[PianoCollection]:
    corpus = []
    for kind in KINDS:
        files = sorted(folder.glob(kind.files))
        if not files:
            raise InputError(f"no {kind.files} here; run `make corpus`", file=str(folder))
        corpus.append(collection := PianoCollection(kind, [], []))
        for work, takes in groupby(files, key=lambda file: file.name.split("--")[0]):
            examples = collection.held_out if HELD_OUT.match(work) else collection.training
            examples += kind.read(list(takes)[:TAKES])
    return corpus
