"""The `connect` command."""

from collections.abc import Callable
from dataclasses import asdict
from importlib import import_module
from typing import Annotated, get_args

from typer import Option

from contigtools import api
from contigtools.cli import options
from contigtools.cli.output import choose_format, write_pieces
from contigtools.cli.runner import Inputs
from contigtools.errors import InputError
from contigtools.formats import OutputFormat
from contigtools.music.piece import Piece
from contigtools.separation.running import NEURAL, Settings, check


def command(
    files: options.Files = None,
    policy: options.Policy = NEURAL,
    stop: options.Stop = 1.0,
    min_confidence: options.MinConfidence = 0.0,
    voices: options.Voices = None,
    double: options.Double = False,
    use_staves: options.UseStaves = False,
    split: options.Split = False,
    color: options.Color = False,
    to: Annotated[OutputFormat | None, Option(help="The output's format. [default: kern]")] = None,
    output: options.Output = None,
    from_: options.From = None,
    mono: options.Mono = False,
    jobs: options.Jobs = None,
) -> None:
    """Join contigs into voices, or into shorter, safer streams.

    \b
    Examples:
      contigs fugue.krn | connect --stop 0.75
      connect take.mid -o voices.mid
      connect hymn.musicxml --voices 4 --double -o parts.musicxml
    """
    format: OutputFormat = choose_format(to, output, get_args(OutputFormat))
    settings = Settings(policy, stop, min_confidence, voices, double, use_staves)
    render = renderer(settings, format, split, color)
    if not files and format == "kern":  # load these while the previous command is still at work
        import_module("contigtools.formats.table")
        import_module("contigtools.formats.kern.writer")
    write_pieces(render, Inputs(files, from_, mono, jobs), format, output)


def renderer(
    settings: Settings, format: OutputFormat, split: bool, color: bool
) -> Callable[[Piece], bytes]:
    """Checks the options, and gives the function that separates a piece and writes it."""
    if (split or color) and format != "kern":
        raise InputError(f"--split and --color are for kern output, not {format}")
    check(settings)
    keywords = asdict(settings)
    return lambda piece: api.separate(piece, **keywords).to_bytes(format, split=split, color=color)
