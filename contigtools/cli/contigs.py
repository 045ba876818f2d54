"""The `contigs` command."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, Literal, get_args

from typer import Option

from contigtools.cli.options import (
    Encoding,
    Files,
    From,
    Jobs,
    Merge,
    Mono,
    OutputFile,
    Parts,
    Unit,
)
from contigtools.cli.output import choose_format, write_pieces
from contigtools.cli.runner import Reading
from contigtools.formats import Hints, Output
from contigtools.music.piece import Piece
from contigtools.pipeline.writing import write
from contigtools.separation.separating import cut_into_contigs

Format = Literal["table", "tsv", "kern"]


def command(
    files: Files = None,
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
    """Cut scores into contigs and fragments.

    A contig is a stretch in which the same number of notes sounds throughout, and its fragments
    are the lines within it, from the top.

    \b
    Examples:
      contigs fugue.krn | connect
      contigs --to tsv *.krn > notes.tsv
    """
    format: Format = choose_format(to, output, get_args(Format))
    render = partial(_cut, format, parts or (), merge or mono)
    write_pieces(
        render, Reading(files, from_, mono, jobs, Hints(encoding, time_unit)), format, output
    )


def _cut(format: Format, parts: Sequence[str], merge: bool, piece: Piece) -> Output:
    return write(piece, cut_into_contigs(piece, parts, merge), format)
