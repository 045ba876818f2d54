"""The Python interface. Whatever it refuses, it refuses with `InputError`."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator
from io import BytesIO
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, get_args

from contigtools import formats
from contigtools.errors import InputError as InputError
from contigtools.formats import InputFormat, OutputFormat
from contigtools.music.mono import reduce_to_mono
from contigtools.music.piece import Note, Piece
from contigtools.separation import running as separation
from contigtools.streams import cutting as stream
from contigtools.streams.saving import choose_format, replacing

if TYPE_CHECKING:
    from contigtools.metrics.counts import Counts

# A path, a file's bytes, a piece, a music21 stream or a table of notes.
Music: TypeAlias = str | os.PathLike[str] | bytes | Piece | Iterable[Any]


class Result(NamedTuple):
    """A separated piece. Its lists have an item for each note, in the input's order."""

    piece: Piece

    @property
    def notes(self) -> list[Note]:
        return self.piece.notes

    @property
    def voices(self) -> list[int]:
        """Each note's voice or stream, from 1."""
        return [note.voice for note in self.notes]

    @property
    def confidences(self) -> list[float | None]:
        """Of the link into each note; None where there is no link, or the policy gives none."""
        return [note.confidence for note in self.notes]

    def to_bytes(
        self, format: OutputFormat = "kern", *, split: bool = False, color: bool = False
    ) -> bytes:
        """What `connect --to FORMAT` writes."""
        _check_format(format, get_args(OutputFormat))
        return formats.write(self.piece, format, split=split, color=color)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file in the format of its ending, whole or not at all."""
        data = self.to_bytes(choose_format(None, os.fspath(path), get_args(OutputFormat)))
        with replacing(path) as file:
            file.write(data)

    def to_score(self) -> Any:
        """A `music21.stream.Score` with a part for each voice."""
        from contigtools.formats.objects.music21_streams import to_score

        return to_score(self.piece)

    def __repr__(self) -> str:
        counts = f"{len(self.notes)} notes in {len(set(self.voices))} voices"
        return f"<Result {self.piece.name!r}: {counts}>"


def read(
    file: str | os.PathLike[str] | bytes, format: InputFormat | None = None
) -> Iterator[Piece]:
    """Each piece of a file, given by its path or its content."""
    if format:
        _check_format(format, get_args(InputFormat))
    if isinstance(file, bytes):
        sources = stream.cut(BytesIO(file), "bytes", format)
    else:
        sources = stream.sources([os.fspath(file)], format)
    return (source.read() for source in sources)


def separate(
    music: Music,
    *,
    policy: str | os.PathLike[str] = separation.NEURAL,
    stop: float = 1.0,
    min_confidence: float = 0.0,
    voices: int | None = None,
    double: bool = False,
    use_staves: bool = False,
    mono: bool = False,
) -> Result:
    """Give every note of one piece a voice. The options are those of `connect`.

    A `Piece` is filled in place; no other input is changed.
    """
    settings = separation.Settings(
        os.fspath(policy), stop, min_confidence, voices, double, use_staves
    )
    separation.check(settings)
    piece = _one_piece(music)
    if mono:
        piece = reduce_to_mono(piece)
    separation.separate(piece, settings)
    return Result(piece)


def evaluate(estimate: Result | Music, reference: Music | None = None) -> Counts:
    """Score voices against the parts of `reference`, or else against their own source's parts.

    Add the counts of several pieces to pool them.
    """
    from contigtools.metrics import evaluation
    from contigtools.metrics.reference import reference_of
    from contigtools.metrics.reference_files import References

    piece = _one_piece(estimate)
    truth = None
    if isinstance(reference, str | os.PathLike):
        truth = References([os.fspath(reference)], mono=False).find(piece.name, 0)
    elif reference is not None:
        truth = reference_of(_one_piece(reference))
    give_voices(piece, has_reference=truth is not None)
    return evaluation.evaluate(piece, truth).counts


def give_voices(
    piece: Piece, settings: separation.Settings | None = None, *, has_reference: bool
) -> None:
    """Prepare a piece for scoring.

    Without settings it keeps the voices that it has. If it has none, its parts stand for them
    beside a reference; otherwise it is separated.
    """
    from contigtools.formats.kern.record import was_edited

    if was_edited(piece) and not has_reference:
        raise InputError(
            "the notes were changed or split after connect, so their source parts are no longer"
            " known: give --reference"
        )
    if not settings and any(note.voice for note in piece.notes):
        return
    if not settings and has_reference and any(note.part for note in piece.notes):
        for note in piece.notes:
            note.voice = note.part
    else:
        separation.separate(piece, settings or separation.Settings())


def _one_piece(music: Result | Music) -> Piece:
    if isinstance(music, Result):
        return music.piece
    if isinstance(music, Piece):
        return music
    if isinstance(music, str | os.PathLike | bytes):
        pieces = read(music)
    elif "music21" in sys.modules and isinstance(music, sys.modules["music21"].stream.Stream):
        from contigtools.formats.objects.music21_streams import from_stream

        return from_stream(music)
    else:
        from contigtools.formats.objects.arrays import as_tsv

        pieces = iter(formats.read(as_tsv(music), "notes", "tsv"))
    piece = next(pieces)
    if next(pieces, None):
        raise InputError("this holds several pieces: loop over contigtools.read(...)")
    return piece


def _check_format(format: str, allowed: tuple[str, ...]) -> None:
    if format not in allowed:
        raise InputError(f"no format {format!r}; choose from {', '.join(allowed)}")
