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
from typing import Literal, NamedTuple

import numpy as np

from contigtools.errors import InputError
from contigtools.metrics.reference_files import TRUTH_ENDING
from contigtools.music.mono import reduce_to_mono
from contigtools.music.piece import Piece
from contigtools.separation.neural.features import Notes
from contigtools.separation.neural.model import ENSEMBLES, MANY_VOICES, PERFORMANCES, SCORES
from contigtools.separation.observing import observe
from contigtools.streams.cutting import sources
from contigtools.streams.folders import scores_under
from contigtools.training.lines.batches import Repertoire, Shares
from contigtools.training.lines.examples import Example
from contigtools.training.lines.labels import labelled_performance

FEWEST_NOTES = 40
SHORTEST_MOVEMENT = 250  # quarter notes
HELD_OUT_FUGUES = "wtc1f(08|12|17|23)"
HELD_OUT_INVENTIONS = "(inven|sinfo)(04|09)"
HELD_OUT_QUARTETS = "boccherini|hoffmeister|glinka|mozart-sq70[79]"
HELD_OUT_POLISH = (
    ".*_(anerio|certon|elsner|goudimel|kobierkowicz|moulu|mouton|pergolesi|raszek|ruffo|scacchi"
    "|szczurowski|virchi|volckmer)"
)

Use = Literal["first", "second", "review"]


class Kind(NamedTuple):
    name: str
    files: str  # a pattern under the corpus's train folder; "" for music21's Palestrina
    held_out: str  # a pattern of file names
    boldness: float  # see `variation.vary`
    is_open: bool = False  # under CC0 or CC BY


KINDS = (
    Kind("fugues", "wtc-i/*.krn", HELD_OUT_FUGUES, 1.0),
    Kind("inventions", "inventions/*.krn", HELD_OUT_INVENTIONS, 1.0),
    Kind("performed", "performed/*.mid", HELD_OUT_FUGUES, 1.0),
    Kind("chorales", "chorales/*.krn", r"chor\d\d5", 0.4),
    Kind("quartets", "quartets/*.mxl", HELD_OUT_QUARTETS, 0.25, is_open=True),
    Kind("josquin", "josquin/*.krn", r"Jos\d\d\d5", 0.2),
    Kind("palestrina", "", r".*_\d*5(_.*)?\.krn", 0.2),
    Kind("choirs", "choirs/*.krn", HELD_OUT_POLISH, 0.5, is_open=True),
    Kind("ensembles", "ensembles/*.krn", HELD_OUT_POLISH, 0.3, is_open=True),
)
OWN_SCORES = Kind("own scores", "", "", 0.5)
# What each network trains on.
SHARES = {
    SCORES: {
        "fugues": Shares(1, 16),
        "inventions": Shares(1, 5),
        "chorales": Shares(11, 19),
        "quartets": Shares(52, 41),
        "josquin": Shares(11, 6),
        "palestrina": Shares(13, 7),
        "choirs": Shares(11, 6),
    },
    PERFORMANCES: {
        "fugues": Shares(6, 24),
        "inventions": Shares(4, 8),
        "performed": Shares(2, 25),
        "chorales": Shares(8, 5),
        "quartets": Shares(42, 20),
        "josquin": Shares(12, 6),
        "palestrina": Shares(14, 6),
        "choirs": Shares(12, 6),
    },
    ENSEMBLES: {
        "fugues": Shares(1, 1),
        "quartets": Shares(7, 2),
        "josquin": Shares(14, 8),
        "palestrina": Shares(38, 36),
        "choirs": Shares(20, 25),
        "ensembles": Shares(20, 28),
    },
}
# The review learns from mistakes, so it gets less of what a network knows by heart.
REVIEWED = {
    SCORES: {
        "fugues": 2,
        "inventions": 1,
        "chorales": 5,
        "quartets": 36,
        "josquin": 14,
        "palestrina": 20,
        "choirs": 18,
        "ensembles": 4,
    },
    PERFORMANCES: {
        "fugues": 4,
        "inventions": 2,
        "chorales": 3,
        "quartets": 45,
        "josquin": 12,
        "palestrina": 14,
        "choirs": 20,
    },
}
MONO_SHARES = (0.6, 0.8)  # the rest of the training sees scores as written, with their chords


class Versions(NamedTuple):
    written: Example
    mono: Example


class Collection(NamedTuple):
    kind: Kind
    training: list[Versions]
    held_out: list[Versions]


def read_corpus(folder: Path, open_only: bool = False) -> list[Collection]:
    corpus = []
    for kind in KINDS:
        if open_only and not kind.is_open:
            continue
        files = sorted((folder / "train").glob(kind.files)) if kind.files else _palestrina()
        if not files:
            raise InputError(f"no train/{kind.files} here; run `make corpus`", file=str(folder))
        corpus.append(_collect(kind, {f: bool(re.match(kind.held_out, f.name)) for f in files}))
    return corpus


def read_own_scores(folder: Path) -> list[Collection]:
    """Every score under a folder, with one in six held out."""
    files = [folder / file for file in scores_under(folder) if not file.name.endswith(TRUTH_ENDING)]
    collection = _collect(OWN_SCORES, {file: place % 6 == 5 for place, file in enumerate(files)})
    if not collection.training:
        raise InputError(f"no score here has parts and {FEWEST_NOTES} notes", file=str(folder))
    return [collection]


def repertoires(corpus: list[Collection], network: str, use: Use = "first") -> list[Repertoire]:
    """What a network trains on in a round, or drafts for the review to train on."""
    found, mono_share = [], MONO_SHARES[network == PERFORMANCES]
    for kind, training, _ in corpus:
        usable = [
            pair for pair in training if network == PERFORMANCES or pair.mono.notes.played is None
        ]
        if use == "second" and network != PERFORMANCES:  # which can play any score
            usable = [pair for pair in usable if _is_for(network, pair.mono)]
        if usable and (shares := _shares(kind, network, use)):
            mono, written = [pair.mono for pair in usable], [pair.written for pair in usable]
            for examples, part in (mono, mono_share), (written, 1 - mono_share):
                parts = Shares(shares.early * part, shares.late * part)
                found.append(Repertoire(examples, parts, kind.boldness, network == ENSEMBLES))
    return found


def validation_sets(corpus: list[Collection], network: str) -> dict[str, list[Example]]:
    sets = {}
    for kind, _, held_out in corpus:
        usable = [
            pair for pair in held_out if _shares(kind, network) and _is_for(network, pair.mono)
        ]
        if usable:
            sets[kind.name] = [pair.mono for pair in usable]
        if any(len(pair.written) > 1.01 * len(pair.mono) for pair in usable):
            sets[f"{kind.name} as written"] = [pair.written for pair in usable]
    return sets


def _shares(kind: Kind, network: str, use: Use = "first") -> Shares | None:
    if kind == OWN_SCORES:
        return Shares(1, 1)
    if use == "review" and network in REVIEWED:
        return Shares(0, REVIEWED[network].get(kind.name, 0))
    return SHARES[network].get(kind.name)


def _is_for(network: str, example: Example) -> bool:
    if example.notes.played is not None:
        return network == PERFORMANCES
    return network == (ENSEMBLES if example.voices >= MANY_VOICES else SCORES)


def fingerprint(corpus: list[Collection], *settings: object) -> str:
    """Names a training run, so that it never resumes from the checkpoint of another."""
    checksum = zlib.crc32(repr(settings).encode())
    for _, training, _ in corpus:
        for written, _ in training:
            checksum = zlib.crc32((written.parts * 128 + written.notes.pitches).tobytes(), checksum)
    return f"{checksum:08x}"


def _collect(kind: Kind, is_held_out: dict[Path, bool]) -> Collection:
    collection = Collection(kind, [], [])
    with ProcessPoolExecutor() as pool:
        for file, versions in zip(is_held_out, pool.map(_read, is_held_out), strict=True):
            (collection.held_out if is_held_out[file] else collection.training).extend(versions)
    return collection


def _palestrina() -> list[Path]:
    spec = find_spec("music21")
    assert spec and spec.origin
    return sorted(Path(spec.origin).parent.glob("corpus/palestrina/*.krn"))


def _read(file: Path) -> list[Versions]:
    found = []
    for source in sources([str(file)]):
        piece = source.read()
        truth = file.with_suffix(TRUTH_ENDING)
        if truth.exists():
            example = labelled_performance(piece, truth)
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
    texture, positions = observe(piece)
    return Example(Notes.of(texture), np.array([piece.notes[at].part for at in positions])).ranked()
