"""The `connect` command."""

from typing import Annotated, get_args

from typer import Option

from contigtools import formats
from contigtools.cli.options import Files, From, Jobs, Mono, Output, Policy
from contigtools.cli.output import choose_format, write_pieces
from contigtools.cli.runner import Inputs
from contigtools.errors import InputError
from contigtools.formats import OutputFormat
from contigtools.piece import Piece
from contigtools.separation import Settings, check, separate


def command(
    files: Files = None,
    policy: Policy = "neural",
    stop: Annotated[
        float,
        Option(min=0, max=1, metavar="SHARE", help="Make only this share of the connections."),
    ] = 1.0,
    min_confidence: Annotated[
        float, Option(min=0, max=1, metavar="P", help="Cut every link less sure than P.")
    ] = 0.0,
    voices: Annotated[
        int | None, Option(min=1, metavar="N", help="The number of voices. [default: estimated]")
    ] = None,
    double: Annotated[
        bool, Option("--double", help="Give a notehead that two voices share to both.")
    ] = False,
    use_staves: Annotated[
        bool, Option("--use-staves", help="Let the source's staves and stems count as evidence.")
    ] = False,
    split: Annotated[
        bool, Option("--split", help="Write each voice or stream as a kern segment of its own.")
    ] = False,
    color: Annotated[
        bool, Option("--color", help="Colour the voices in kern, for Verovio Humdrum Viewer.")
    ] = False,
    to: Annotated[OutputFormat | None, Option(help="The output's format. [default: kern]")] = None,
    output: Output = None,
    from_: From = None,
    mono: Mono = False,
    jobs: Jobs = None,
) -> None:
    """Join contigs into voices, or into shorter, safer streams.

    \b
    Examples:
      contigs fugue.krn | connect --stop 0.75
      connect take.mid -o voices.mid
      connect hymn.musicxml --voices 4 --double -o parts.musicxml
    """
    format: OutputFormat = choose_format(to, output, get_args(OutputFormat))
    if (split or color) and format != "kern":
        raise InputError(f"--split and --color are for kern output, not {format}")
    settings = Settings(policy, stop, min_confidence, voices, double, use_staves)
    check(settings)

    def render(piece: Piece) -> bytes:
        separate(piece, settings)
        return formats.write(piece, format, split=split, color=color)

    write_pieces(render, Inputs(files, from_, mono, jobs), format, output)
