"""The `score-conn` command."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Annotated, Literal, get_args

from typer import Option

from contigtools.cli.bars import Bars, bar_range
from contigtools.cli.options import (
    Encoding,
    Files,
    From,
    Jobs,
    Merge,
    Mono,
    OutputFile,
    Parts,
    PolicyName,
    Unit,
)
from contigtools.cli.output import choose_format, write_pieces
from contigtools.cli.rows import note_name, place, tsv_of
from contigtools.cli.runner import Reading
from contigtools.formats import Hints, Output
from contigtools.music import meter
from contigtools.music.piece import Note, Piece
from contigtools.music.text import encoded, harmless
from contigtools.pipeline.policies import load_policy
from contigtools.separation.contigs import Contig
from contigtools.separation.groups import choose_groups
from contigtools.separation.observing import guidance_for, views
from contigtools.separation.policy import DEFAULT_POLICY, Candidate
from contigtools.separation.separating import separate
from contigtools.separation.settings import Settings

Format = Literal["table", "tsv"]

COLUMNS = ("boundary", "step", "rank", "bar", "beat", "score", "notes")


def command(
    files: Files = None,
    policy: PolicyName = DEFAULT_POLICY,
    bars: Bars = None,
    top: Annotated[
        int | None,
        Option(min=1, max=1000, metavar="N", help="Rows a boundary. [default: 3; --taken: 1]"),
    ] = None,
    taken: Annotated[
        bool, Option("--taken", help="List the connections in the order that connect makes them.")
    ] = False,
    parts: Parts = None,
    merge: Merge = False,
    to: Annotated[Format | None, Option(help="The output's format. [default: table]")] = None,
    output: OutputFile = None,
    from_: From = None,
    encoding: Encoding = None,
    time_unit: Unit = None,
    mono: Mono = False,
    jobs: Jobs = None,
) -> None:
    """List the best ways to connect contigs, with their features and scores.

    \b
    Examples:
      contigs fugue.krn | score-conn --bars 4-5
      score-conn --policy ga1 --taken --to tsv fugue.krn
    """
    format: Format = choose_format(to, output, get_args(Format))
    chosen = None if bars is None else bar_range(bars)
    settings = Settings(load_policy(policy), parts=tuple(parts or ()), merge=merge or mono)
    render = _Listing(settings, format, chosen, top or (1 if taken else 3), taken)
    write_pieces(
        render, Reading(files, from_, mono, jobs, Hints(encoding, time_unit)), format, output
    )


@dataclass(frozen=True, slots=True)
class _Listing:
    settings: Settings
    format: Format
    bars: tuple[int, int] | None
    top: int
    taken: bool

    def __call__(self, piece: Piece) -> Output:
        header, rows = [*COLUMNS, *self.settings.policy.features], list(self._rows(piece))
        if self.format == "tsv":
            data = tsv_of([["piece", *header], *([piece.name, *row] for row in rows)])
        else:
            data = _humdrum(header, rows)
        nothing = "no open boundary" + (" in these bars" if self.bars else "")
        return Output(data, piece.report if rows else piece.report.plus(None, nothing))

    def _rows(self, piece: Piece) -> Iterator[list[str]]:
        """A group at a time, with the numbers that `connect` gives its boundaries and steps."""
        settings = self.settings
        groups = choose_groups(piece, settings.parts, settings.merge)
        pinned = groups and any(note.pin for note in piece.notes)
        voices = separate(piece, settings).separation.voices if pinned else ()
        steps_before = 0
        for view in views(piece, groups):
            if len(view.contigs) < 2:
                continue
            voices_before = min(voices[at] for at in view.members) - 1 if voices else 0
            guidance = guidance_for(piece, view, settings, voices_before)
            places = _places(piece, view.contigs, self.bars)
            notes = [piece.notes[position] for position in view.positions]
            for found in settings.policy.candidates(
                view.texture, view.contigs, guidance, places, self.top, self.taken
            ):
                numbered = found._replace(
                    boundary=view.contigs_before + found.boundary,
                    step=found.step and steps_before + found.step,
                )
                yield _row(numbered, places[found.boundary], notes)
            steps_before += len(view.contigs) - 1


def _places(
    piece: Piece, contigs: list[Contig], chosen: tuple[int, int] | None
) -> dict[int, tuple[str, float]]:
    """The bar and beat of each boundary in the chosen bars: where its second contig starts."""
    bars = meter.Bars(piece)
    places = {n: place(piece, bars, contig.start) for n, contig in enumerate(contigs[1:], 1)}
    if chosen is None:
        return places
    first, last = chosen
    return {n: at for n, at in places.items() if first <= meter.leading_number(at[0], 0) <= last}


def _row(candidate: Candidate, at: tuple[str, float], notes: list[Note]) -> list[str]:
    bar, beat = at
    joined = " ".join(
        f"{note_name(notes[before])}{'=' if before == after else '>'}{note_name(notes[after])}"
        for before, after in candidate.notes
    )
    return [
        str(candidate.boundary),
        str(candidate.step or ""),
        str(candidate.rank),
        bar,
        _decimal(beat),
        _decimal(candidate.score),
        joined,
        *map(_decimal, candidate.features),
    ]


def _decimal(number: float) -> str:
    return f"{number:.6f}".rstrip("0").rstrip(".")


def _humdrum(header: list[str], rows: Iterable[list[str]]) -> bytes:
    records = [[f"**{name}" for name in header], *rows, ["*-"] * len(header)]
    return encoded("".join("\t".join(harmless(c) or "." for c in row) + "\n" for row in records))
