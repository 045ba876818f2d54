"""The Python interface. Whatever it refuses, it refuses with `InputError`."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields, replace
from functools import cached_property
from importlib import import_module
from io import BytesIO
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, get_args

from contigtools.errors import InputError as InputError
from contigtools.formats import Hints, InputFormat, Output, OutputFormat, TimeUnit
from contigtools.music.mono import reduce_to_mono
from contigtools.music.piece import Note, Piece
from contigtools.music.text import check_encoding
from contigtools.music.voices import Separation
from contigtools.pipeline.policies import load_policy
from contigtools.pipeline.settings import load_settings
from contigtools.pipeline.writing import write
from contigtools.separation import separating
from contigtools.separation.naming import parts_of_voices
from contigtools.separation.policy import DEFAULT_POLICY
from contigtools.separation.settings import Settings
from contigtools.streams import cutting, reading
from contigtools.streams.part_folders import PartFolder
from contigtools.streams.saving import choose_format, save
from contigtools.timing.played import add_played_time

if TYPE_CHECKING:
    from contigtools.metrics.counts import Counts

# A path, a file's bytes, a piece, a table of notes, or an object of music21, partitura or
# pretty_midi.
Music: TypeAlias = str | os.PathLike[str] | bytes | Piece | Iterable[Any] | Any

_OBJECTS = {
    ("music21", "Stream"): ("music21_streams", "from_stream"),
    ("pretty_midi", "PrettyMIDI"): ("pretty_midi_scores", "from_pretty_midi"),
    **{
        ("partitura", name): ("partitura_scores", "from_partitura")
        for name in ("Score", "PartGroup", "Part", "Performance", "PerformedPart")
    },
}


@dataclass(slots=True)
class VoicedNote(Note):
    """A copy of a note, with what the separation says of it."""

    contig: int = 0
    fragment: int = 0
    voice: int = 0
    hand: int = 0
    confidence: float | None = None
    step: int = 0


@dataclass(frozen=True, repr=False)
class Result:
    """A piece and its separation. The lists have an item for each note, in the input's order."""

    piece: Piece
    separation: Separation

    @cached_property
    def notes(self) -> list[VoicedNote]:
        known = attrgetter(*(field.name for field in fields(Note)))
        found = self.separation
        columns = found.contigs, found.fragments, found.voices, found.hands, found.confidences
        rows = zip(self.piece.notes, *columns, found.steps, strict=True)
        return [VoicedNote(*known(note), *row) for note, *row in rows]

    @property
    def voices(self) -> list[int]:
        """Each note's voice or stream, from 1."""
        return list(self.separation.voices)

    @property
    def hands(self) -> list[int]:
        """1 right, 2 left; 0 where the note was not separated as piano music."""
        return list(self.separation.hands)

    @property
    def confidences(self) -> list[float | None]:
        """Of the link into each note; None where there is no link, or the policy gives none."""
        return list(self.separation.confidences)

    @property
    def names(self) -> dict[int, str]:
        """Of each voice: "Trumpet", "Piano 1"."""
        parts = parts_of_voices(self.piece, self.separation)
        return {voice: part.name for voice, part in parts.items()}

    def write(
        self, format: OutputFormat = "kern", *, split: bool = False, color: bool = False
    ) -> Output:
        """What `connect --to FORMAT` writes, as `data`, and what it tells, as `report`."""
        _check_format(format, get_args(OutputFormat))
        return write(self.piece, self.separation, format, split=split, color=color)

    def to_bytes(
        self, format: OutputFormat = "kern", *, split: bool = False, color: bool = False
    ) -> bytes:
        return self.write(format, split=split, color=color).data

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file in the format of its ending, whole or not at all."""
        data = self.to_bytes(choose_format(None, os.fspath(path), get_args(OutputFormat)))
        save(path, data)

    def save_parts(
        self,
        folder: str | os.PathLike[str],
        format: OutputFormat = "kern",
        *,
        rehearsal: bool = False,
    ) -> list[Path]:
        """What `connect --split --to FORMAT -o FOLDER/` writes. Returns the files."""
        from contigtools.pipeline.handing_out import write_parts

        _check_format(format, get_args(OutputFormat))
        parts = write_parts(self.piece, self.separation, format, rehearsal=rehearsal)
        return PartFolder(folder, [self.piece.name]).add(parts)

    def to_score(self) -> Any:
        """A `music21.stream.Score` with a part for each voice."""
        from contigtools.formats.objects.music21_streams import to_score

        return to_score(self.to_bytes("musicxml"))

    def to_frame(self) -> Any:
        """A `pandas.DataFrame` with the columns of TSV, and a row for each note."""
        from contigtools.formats.objects.arrays import as_frame

        return as_frame(self.to_bytes("tsv"))

    def __repr__(self) -> str:
        counts = f"{len(self.piece.notes)} notes in {len(set(self.voices))} voices"
        return f"<Result {self.piece.name!r}: {counts}>"


def read(
    file: str | os.PathLike[str] | bytes,
    format: InputFormat | None = None,
    *,
    encoding: str | None = None,
    time_unit: TimeUnit | None = None,
) -> Iterator[Piece]:
    """Each piece of a file, given by its path or its content."""
    hints = _hints(encoding, time_unit)
    if format:
        _check_format(format, get_args(InputFormat))
    if isinstance(file, bytes):
        sources = cutting.cut(BytesIO(file), "bytes", format, hints)
    else:
        sources = cutting.sources([os.fspath(file)], format, hints)
    return (source.read() for source in sources)


def separate(
    music: Music,
    *,
    policy: str | os.PathLike[str] = DEFAULT_POLICY,
    stop: float = 1.0,
    min_confidence: float = 0.0,
    voices: int | None = None,
    double: bool = False,
    use_staves: bool = False,
    piano: bool = False,
    lines: bool = False,
    players: str | Iterable[str] | None = None,
    part: str | int | Iterable[str | int] = (),
    merge: bool = False,
    mono: bool = False,
    encoding: str | None = None,
    time_unit: TimeUnit | None = None,
) -> Result:
    """Give every note of one piece a voice. The options are those of `connect`.

    `players` is `--for`.
    """
    parts = tuple(map(str, [part] if isinstance(part, str | int) else part))
    settings = load_settings(
        os.fspath(policy),
        stop=stop,
        min_confidence=min_confidence,
        voices=voices,
        double=double,
        use_staves=use_staves,
        piano=piano,
        lines=lines,
        players=players,
        parts=parts,
        merge=merge,
        mono=mono,
    )
    piece = _one_piece(music, _hints(encoding, time_unit))
    return Result(*separating.separate(reduce_to_mono(piece) if mono else piece, settings))


def evaluate(
    estimate: Result | Music,
    reference: Music | None = None,
    *,
    policy: str | os.PathLike[str] | None = None,
    layers: bool = False,
    encoding: str | None = None,
    time_unit: TimeUnit | None = None,
) -> Counts:
    """Score voices against the parts of `reference`, or else against their own source's parts.

    The options are those of `vsep-eval`. Add the counts of several pieces to pool them.
    """
    from contigtools.metrics.reference import reference_of
    from contigtools.metrics.reference_files import References
    from contigtools.pipeline.judging import judge

    hints = _hints(encoding, time_unit)
    piece = _one_piece(estimate, hints)
    truth = None
    if isinstance(reference, str | os.PathLike):
        truth = References([os.fspath(reference)], False, hints, layers).find(piece.name, 0)
    elif reference is not None:
        truth = reference_of(_one_piece(reference, hints), layers=layers)
    settings = Settings(load_policy(os.fspath(policy))) if policy else None
    counts = judge(piece, settings, truth, layers=layers)[2].counts
    if counts.separated and not policy:
        warnings.warn("the notes came without voices, so contigtools' own are scored", stacklevel=2)
    return counts


def _hints(encoding: str | None, time_unit: TimeUnit | None) -> Hints:
    if time_unit not in (None, *get_args(TimeUnit)):
        raise InputError(f"no time unit {time_unit!r}; choose from {', '.join(get_args(TimeUnit))}")
    return Hints(check_encoding(encoding), time_unit)


def _one_piece(music: Result | Music, hints: Hints) -> Piece:
    if isinstance(music, Result):
        return replace(music.piece, recorded=music.separation, unvoiced_line=0)
    if isinstance(music, Piece):
        return music
    if isinstance(music, str | os.PathLike | bytes):
        pieces = read(music, encoding=hints.encoding, time_unit=hints.time_unit)
    elif piece := _from_library(music):
        return piece
    else:
        from contigtools.formats.objects.arrays import as_tsv

        pieces = iter(reading.read(as_tsv(music), "notes", "tsv", hints.time_unit))
    piece = next(pieces)
    if next(pieces, None):
        raise InputError("this holds several pieces: loop over contigtools.read(...)")
    return piece


def _from_library(music: object) -> Piece | None:
    """Goes by the names of its classes, so that no library is imported to ask."""
    for kind in type(music).__mro__:
        if found := _OBJECTS.get((kind.__module__.partition(".")[0], kind.__name__)):
            module, function = found
            reader = getattr(import_module(f"contigtools.formats.objects.{module}"), function)
            piece: Piece = reader(music)
            add_played_time(piece)
            return piece
    return None


def _check_format(format: str, allowed: tuple[str, ...]) -> None:
    if format not in allowed:
        raise InputError(f"no format {format!r}; choose from {', '.join(allowed)}")
