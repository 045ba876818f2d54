"""The `vsep-show` command."""

from typing import Annotated, get_args

from typer import Option

from contigtools.cli.bars import Bars, bar_range
from contigtools.cli.drawing import Drawing, Format, screen_for
from contigtools.cli.options import (
    Encoding,
    Files,
    From,
    Jobs,
    Merge,
    Mono,
    OutputFile,
    Parts,
    Piano,
    Unit,
)
from contigtools.cli.output import choose_format, write_pieces
from contigtools.cli.runner import Reading
from contigtools.errors import InputError
from contigtools.formats import Hints
from contigtools.pipeline.policies import load_policy
from contigtools.separation.policy import PIANO_POLICY

_UNSURE = 0.9


def command(
    files: Files = None,
    to: Annotated[Format | None, Option(help="The picture's format. [default: terminal]")] = None,
    output: OutputFile = None,
    bars: Bars = None,
    contigs: Annotated[bool, Option("--contigs", help="Draw the contigs' boundaries.")] = False,
    order: Annotated[
        bool, Option("--order", help="Number the connections in the order made: c1, c2, ...")
    ] = False,
    links: Annotated[bool, Option(help="Draw lines from note to note (svg, html).")] = True,
    hands: Annotated[
        bool, Option("--hands", help="Colour piano music by hand instead of by voice.")
    ] = False,
    unsure: Annotated[
        float, Option(min=0, max=1, metavar="P", help="Mark the links that are less sure than P.")
    ] = _UNSURE,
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
    piano: Piano = False,
    parts: Parts = None,
    merge: Merge = False,
    source_parts: Annotated[
        bool, Option("--parts", help="Draw the source's own spines, parts or tracks as voices.")
    ] = False,
    from_: From = None,
    encoding: Encoding = None,
    time_unit: Unit = None,
    mono: Mono = False,
    jobs: Jobs = None,
) -> None:
    """Draw voices, streams or contigs. A score that has none is separated first.

    \b
    Examples:
      connect fugue.krn | vsep-show --bars 1-8
      contigs fugue.krn | vsep-show --bars 3-4 -o contigs.svg
      vsep-show take.mid -o take.html
      vsep-show --piano --hands sonata.mid -o sonata.html
    """
    format: Format = choose_format(to, output, get_args(Format))
    chosen = None if bars is None else bar_range(bars)
    policy = policy or (PIANO_POLICY if piano else None)
    if source_parts and (policy or parts or merge):
        raise InputError(
            "--parts draws the source as it is: drop --policy, --piano, --part and --merge"
        )
    if reference is not None and (parts or merge) and not policy:
        raise InputError("with --reference, --part and --merge need --policy, which separates")
    references = None
    if reference is not None:
        from contigtools.metrics.reference_files import References

        references = References([reference], mono, Hints(encoding, time_unit))
    flags = {"--parts": source_parts, "--contigs": contigs, "--order": order, "--hands": hands}
    again = [flag for flag, is_given in (flags | {"--no-links": not links}).items() if is_given]
    values = {
        "--bars": bars,
        "--reference": reference,
        "--unsure": unsure != _UNSURE and str(unsure),
    }
    again += [word for option, value in values.items() if value for word in (option, value)]
    drawing = Drawing(
        format,
        policy=load_policy(policy, piano=piano) if policy else None,
        parts=tuple(parts or ()),
        merge=merge or mono,
        anew=bool(policy or parts or merge),
        source_parts=source_parts,
        references=references,
        bars=chosen,
        contigs=contigs,
        order=order,
        links=links,
        hands=hands,
        again=tuple(again),
        unsure=unsure,
        width=width,
        screen=screen_for(output) if format == "terminal" else None,
    )
    write_pieces(
        drawing, Reading(files, from_, mono, jobs, Hints(encoding, time_unit)), format, output
    )
