"""The `score-conn` command."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated, Literal, get_args

from typer import Option

from contigtools.cli.bars import Bars, bar_range
from contigtools.cli.options import Files, From, Jobs, Mono, Output, Policy
from contigtools.cli.output import choose_format, write_pieces
from contigtools.cli.rows import note_name, place, tsv_of
from contigtools.cli.runner import Inputs
from contigtools.music import meter
from contigtools.music.piece import Note, Piece
from contigtools.separation import running as separation
from contigtools.separation.candidate import Candidate
from contigtools.separation.contigs import Contig, cut
from contigtools.separation.running import Settings
from contigtools.separation.texture import Texture

Format = Literal["table", "tsv"]

COLUMNS = ("boundary", "step", "rank", "bar", "beat", "score", "notes")


def command(
    files: Files = None,
    policy: Policy = "neural",
    bars: Bars = None,
    top: Annotated[
        int | None,
        Option(min=1, max=1000, metavar="N", help="Rows a boundary. [default: 3; --taken: 1]"),
    ] = None,
    taken: Annotated[
        bool, Option("--taken", help="List the connections in the order that connect makes them.")
    ] = False,
    to: Annotated[Format | None, Option(help="The output's format. [default: table]")] = None,
    output: Output = None,
    from_: From = None,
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
    settings = Settings(policy)
    separation.check(settings)

    def render(piece: Piece) -> bytes:
        texture, notes = separation.observe(piece)
        contigs = cut(texture)
        places = _places(piece, contigs, chosen)
        features, found = _candidates(
            piece, texture, notes, contigs, settings, places, top or (1 if taken else 3), taken
        )
        header = [*COLUMNS, *features]
        rows = [_row(candidate, places[candidate.boundary], notes) for candidate in found]
        if not rows:
            piece.notices.append("no open boundary" + (" in these bars" if chosen else ""))
        if format == "tsv":
            return tsv_of([["piece", *header], *([piece.name, *row] for row in rows)])
        return _humdrum(header, rows)

    write_pieces(render, Inputs(files, from_, mono, jobs), format, output)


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


def _candidates(
    piece: Piece,
    texture: Texture,
    notes: list[Note],
    contigs: list[Contig],
    settings: Settings,
    boundaries: dict[int, tuple[str, float]],
    top: int,
    taken: bool,
) -> tuple[Sequence[str], Iterator[Candidate]]:
    """The names of the policy's features, and its candidates."""
    if settings.is_neural:
        from contigtools.separation.neural import candidates as neural

        guidance = separation.guidance_of(piece, notes, settings)
        return neural.FEATURES, neural.candidates(
            texture, contigs, guidance, settings.model_file, boundaries, top, taken
        )
    from contigtools.separation.paper.candidates import candidates
    from contigtools.separation.paper.features import FEATURES
    from contigtools.separation.paper.weights import load

    earlier = separation.linking_of(piece, notes) if separation.can_resume(piece) else None
    weights = load(settings.policy)
    return FEATURES, candidates(texture, contigs, weights, boundaries, top, taken, earlier)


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
    return "".join("\t".join(cell or "." for cell in row) + "\n" for row in records).encode()
