"""The `vsep-quantize` command."""

from functools import partial
from typing import Annotated, get_args

from typer import Option

from contigtools.cli.options import Encoding, Files, From, Jobs, OutputFile, Unit
from contigtools.cli.output import choose_format, write_pieces
from contigtools.cli.runner import Reading
from contigtools.formats import Hints
from contigtools.pipeline.quantising import Format, write_quantised
from contigtools.timing.steering import Steering


def command(
    files: Files = None,
    meter: Annotated[
        str | None, Option(metavar="N/D", help="The meter of every bar, such as 3/4 or 6/8.")
    ] = None,
    tempo: Annotated[
        float | None, Option(metavar="BPM", help="Roughly how many quarter notes a minute.")
    ] = None,
    pickup: Annotated[
        str | None,
        Option(metavar="QUARTERS", help="From the first note to the first barline; 0 for none."),
    ] = None,
    grid: Annotated[
        str | None,
        Option(
            metavar="VALUES", help="The shortest values: 16, or 16,12 to allow triplet eighths."
        ),
    ] = None,
    to: Annotated[Format | None, Option(help="The output's format. [default: table]")] = None,
    output: OutputFile = None,
    from_: From = None,
    encoding: Encoding = None,
    time_unit: Unit = None,
    jobs: Jobs = None,
) -> None:
    """Put MIDI or a table into bars and written values.

    MIDI output keeps the notes as they were played, under a tempo map that follows them.

    \b
    Examples:
      vsep-quantize take.mid --meter 3/4 | connect -o take.musicxml
      vsep-quantize take.mid -o barred.mid
    """
    format: Format = choose_format(to, output, get_args(Format))
    render = partial(write_quantised, Steering.parse(meter, tempo, pickup, grid), format)
    write_pieces(
        render, Reading(files, from_, False, jobs, Hints(encoding, time_unit)), format, output
    )
