"""Read the training corpus, and hold out whole works and composers for validation."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from contigtools.errors import InputError
from contigtools.formats.stream import sources
from contigtools.mono import reduce_to_mono
from contigtools.piece import Piece
from contigtools.policies.neural.features import Notes
from contigtools.separation import observe
from contigtools.training.batches import Repertoire
from contigtools.training.examples import Example

FEWEST_NOTES = 40
SHORTEST_MOVEMENT = 250  # quarter notes
MONO_SHARE = 0.6  # of a repertoire's training; the rest sees its scores as written
HELD_OUT_FUGUES = "wtc1f(03|08|12|17|20|23)"


class Kind(NamedTuple):
    name: str
    files: str  # a pattern under the corpus's train folder
    held_out: str  # a pattern of file names
    share: float
    boldness: float


KINDS = (
    Kind("fugues", "wtc-i/*.krn", HELD_OUT_FUGUES, 0.17, 1.0),
    Kind("inventions", "inventions/*.krn", "(inven|sinfo)(04|09|14)", 0.07, 1.0),
    Kind("performed", "performed/*.mid", HELD_OUT_FUGUES, 0.05, 1.0),
    Kind("chorales", "chorales/*.krn", r"chor\d\d5", 0.08, 0.4),
    Kind("quartets", "quartets/*.mxl", "boccherini|hoffmeister|glinka|mozart-sq70[79]", 0.40, 0.15),
    Kind("josquin", "josquin/*.krn", r"Jos\d\d\d5", 0.15, 0.2),
    Kind("palestrina", "", r".*_\d*5(_.*)?\.krn", 0.08, 0.2),
)


class Corpus(NamedTuple):
    training: list[Repertoire]
    held_out: dict[str, list[Example]]


class Versions(NamedTuple):
    written: Example
    mono: Example


def read_corpus(folder: Path) -> Corpus:
    corpus = Corpus([], {})
    for kind in KINDS:
        files = sorted((folder / "train").glob(kind.files)) if kind.files else _palestrina()
        if not files:
            raise InputError(f"no train/{kind.files} here; run `make corpus`", file=str(folder))
        held_out = [bool(re.match(kind.held_out, file.name)) for file in files]
        _add(corpus, kind, files, held_out)
    return corpus


def read_own_scores(folder: Path) -> Corpus:
    """Every score under a folder, with about one in six held out."""
    endings = {".krn", ".musicxml", ".xml", ".mxl", ".mid", ".midi", ".mei", ".abc", ".tsv"}
    files = [
        file
        for file in sorted(folder.rglob("*"))
        if file.suffix.lower() in endings and not file.name.endswith(".truth.tsv")
    ]
    files.sort(key=lambda file: zlib.crc32(file.name.encode()))
    corpus = Corpus([], {})
    _add(
        corpus, Kind("own scores", "", "", 1.0, 0.5), files, [i % 6 == 5 for i in range(len(files))]
    )
    if not corpus.training:
        raise InputError(f"no score here has parts and {FEWEST_NOTES} notes", file=str(folder))
    return corpus


def _add(corpus: Corpus, kind: Kind, files: list[Path], held_out: list[bool]) -> None:
    sides: tuple[list[Versions], list[Versions]] = [], []
    with ProcessPoolExecutor() as pool:
        for is_held_out, versions in zip(held_out, pool.map(_read, files), strict=True):
            sides[is_held_out].extend(versions)
    training, validation = sides
    if training:
        for examples, share in (
            ([versions.mono for versions in training], MONO_SHARE),
            ([versions.written for versions in training], 1 - MONO_SHARE),
        ):
            corpus.training.append(Repertoire(examples, kind.share * share, kind.boldness))
    if validation:
        corpus.held_out[kind.name] = [versions.mono for versions in validation]
    if any(len(versions.mono) != len(versions.written) for versions in validation):
        corpus.held_out[f"{kind.name}, as written"] = [versions.written for versions in validation]


def _palestrina() -> list[Path]:
    spec = find_spec("music21")
    assert spec and spec.origin
    return sorted(Path(spec.origin).parent.glob("corpus/palestrina/*.krn"))


def _read(file: Path) -> list[Versions]:
    found = []
    for source in sources([str(file)]):
        piece = source.read()
        truth = file.with_suffix(".truth.tsv")
        if truth.exists():
            example = _labelled_performance(piece, truth)
            return [Versions(example, example)]
        piece.notes = [note for note in piece.notes if note.part and note.duration]
        for movement in _movements(piece):
            mono = reduce_to_mono(movement)
            if len(mono.notes) >= FEWEST_NOTES:
                written = _example(movement)
                found.append(Versions(written, written if mono is movement else _example(mono)))
    return found


def _movements(piece: Piece) -> Iterator[Piece]:
    bounds = [0]
    for barline in piece.barlines:
        shortest = SHORTEST_MOVEMENT * piece.ticks_per_quarter
        is_close = "=" in barline.style or barline.style == ":|!"
        if is_close and bounds[-1] + shortest < barline.time < piece.length - shortest:
            bounds.append(barline.time)
    for start, stop in pairwise([*bounds, float("inf")]):
        yield replace(piece, notes=[note for note in piece.notes if start <= note.onset < stop])


def _example(piece: Piece) -> Example:
    texture, notes = observe(piece)
    return Example(Notes.of(texture), np.array([note.part for note in notes])).ranked()


def _labelled_performance(piece: Piece, truth: Path) -> Example:
    """A note that the truth file omits takes the part of the listed note nearest to it."""
    notes = Notes.of(observe(piece)[0])
    assert notes.played is not None
    onsets, pitches, parts = np.loadtxt(truth, skiprows=1, unpack=True)
    distances = 8 * np.abs(notes.played[:, :1] - onsets) + np.abs(notes.pitches[:, None] - pitches)
    return Example(notes, parts[distances.argmin(1)].astype(int)).ranked()
