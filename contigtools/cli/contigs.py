"""The `contigs` command."""

from typing import Annotated, Literal, get_args

from typer import Option

from contigtools import formats
from contigtools.cli.options import Files, From, Jobs, Mono, Output
from contigtools.cli.output import choose_format, write_pieces
from contigtools.cli.runner import Inputs
from contigtools.music.piece import Piece
from contigtools.separation.running import mark_contigs

Format = Literal["table", "tsv", "kern"]


def command(
    files: Files = None,
    to: Annotated[Format | None, Option(help="The output's format. [default: table]")] = None,
    output: Output = None,
    from_: From = None,
    mono: Mono = False,
    jobs: Jobs = None,
) -> None:
    """Cut scores into contigs and fragments.

    A contig is a stretch in which the same number of notes sounds throughout, and its fragments
    are the lines within it, from the top.

    \b
    Examples:
      contigs fugue.krn | connect
      contigs --to tsv *.krn > notes.tsv
    """
    format: Format = choose_format(to, output, get_args(Format))

    def render(piece: Piece) -> bytes:
        mark_contigs(piece)
        return formats.write(piece, format)

    write_pieces(render, Inputs(files, from_, mono, jobs), format, output)
