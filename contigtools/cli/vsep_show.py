"""The `vsep-show` command."""

import io
import sys
from collections.abc import Callable
from itertools import islice
from typing import TYPE_CHECKING, Annotated, Literal, get_args

from typer import Option

from contigtools.cli.bars import Bars, bar_range
from contigtools.cli.options import Files, From, Jobs, Mono, Output
from contigtools.cli.output import choose_format, write_pieces
from contigtools.cli.runner import Inputs
from contigtools.errors import InputError
from contigtools.music.piece import Piece, Separation
from contigtools.separation.running import Settings, check, mark_contigs, separate

if TYPE_CHECKING:
    from contigtools.pictures.roll import Roll

Format = Literal["terminal", "svg", "html"]


def command(
    files: Files = None,
    to: Annotated[Format | None, Option(help="The picture's format. [default: terminal]")] = None,
    output: Output = None,
    bars: Bars = None,
    contigs: Annotated[bool, Option("--contigs", help="Draw the contigs' boundaries.")] = False,
    order: Annotated[
        bool, Option("--order", help="Number the connections in the order made: c1, c2, ...")
    ] = False,
    links: Annotated[bool, Option(help="Draw lines from note to note (svg, html).")] = True,
    unsure: Annotated[
        float, Option(min=0, max=1, metavar="P", help="Mark the links that are less sure than P.")
    ] = 0.9,
    reference: Annotated[
        str | None,
        Option(metavar="FILE", help="Find wrong links by this score or truth file."),
    ] = None,
    width: Annotated[
        int | None,
        Option(min=20, max=100_000, metavar="N", help="In columns (terminal) or pixels (svg)."),
    ] = None,
    policy: Annotated[
        str | None,
        Option(metavar="NAME|FILE", help="Separate anew with this policy, as connect would."),
    ] = None,
    parts: Annotated[
        bool, Option("--parts", help="Draw the source's own spines, parts or tracks as voices.")
    ] = False,
    from_: From = None,
    mono: Mono = False,
    jobs: Jobs = None,
) -> None:
    """Draw voices, streams or contigs. A score that has none is separated first.

    \b
    Examples:
      connect fugue.krn | vsep-show --bars 1-8
      contigs fugue.krn | vsep-show --bars 3-4 -o contigs.svg
      vsep-show take.mid -o take.html
    """
    from contigtools.formats.kern.record import was_edited
    from contigtools.pictures.roll import build, is_separated

    format: Format = choose_format(to, output, get_args(Format))
    chosen = None if bars is None else bar_range(bars)
    settings = Settings() if policy is None else Settings(policy)
    if policy is not None:
        if parts:
            raise InputError("--parts draws the source as it is, so it takes no --policy")
        check(settings)
    references = None
    if reference is not None:
        from contigtools.metrics.reference_files import References

        references = References([reference], mono)

    as_text = _text_drawer(width, contigs, order, output) if format == "terminal" else str

    def render(piece: Piece) -> bytes:
        as_it_is = parts or (policy is None and was_edited(piece))
        if as_it_is:
            _take_parts(piece)
        elif policy is not None:
            separate(piece, settings)
        elif not is_separated(piece):
            if all(note.contig for note in piece.notes):
                mark_contigs(piece)
            else:
                separate(piece, settings)
        truth = references.find(piece.name, sys.maxsize) if references else None
        roll = build(piece, bars=chosen, reference=truth, judge=not as_it_is, unsure_below=unsure)
        if format == "html":
            from contigtools.pictures.page import write

            return write(roll, contigs=contigs, order=order, links=links).encode()
        if format == "svg":
            from contigtools.pictures.svg import WIDTH, draw

            pixels = width or WIDTH
            return draw([roll], contigs=contigs, order=order, links=links, width=pixels).encode()
        return as_text(roll).encode()

    write_pieces(render, Inputs(files, from_, mono, jobs), format, output)


def _take_parts(piece: Piece) -> None:
    if not all(note.part for note in piece.notes):
        raise InputError("--parts needs a source that gives every note a part")
    for note in piece.notes:
        note.voice, note.step, note.confidence = note.part, 0, None
    piece.separation = Separation("")


def _text_drawer(
    width: int | None, contigs: bool, order: bool, output: str | None
) -> Callable[["Roll"], str]:
    """Asks the terminal for its width and colours now, since a worker process cannot."""
    from rich.console import Console

    from contigtools.pictures.terminal import draw

    screen = Console(file=None if output in (None, "-") else io.StringIO())
    console = Console(
        file=screen.file, force_terminal=screen.is_terminal, width=width or screen.width
    )

    def as_text(roll: "Roll") -> str:
        lines, texts = draw(roll, console.width, contigs=contigs, order=order), []
        while some := list(islice(lines, 200)):  # rich would hold a long piece many times over
            with console.capture() as captured:
                console.print(*some, sep="\n")
            texts.append(captured.get())
        return "".join(texts) + "\n"

    return as_text
