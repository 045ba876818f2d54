"""The `vsep-eval` command."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated, Literal, get_args

from typer import Option

from contigtools.cli.eval_report import Scored, scored
from contigtools.cli.options import Encoding, Files, From, Jobs, Merge, OutputFile, Parts, Unit
from contigtools.cli.output import choose_format
from contigtools.cli.runner import Reading, outcomes, report, results
from contigtools.cli.transcription_report import OnPaper, write_either_report
from contigtools.errors import InputError
from contigtools.formats import Hints
from contigtools.metrics.reference import Reference
from contigtools.metrics.reference_files import References
from contigtools.music.piece import Piece
from contigtools.pipeline.judging import is_in_hands, judge, judge_hands, judge_on_paper
from contigtools.pipeline.policies import load_policy
from contigtools.separation.policy import DEFAULT_POLICY
from contigtools.separation.settings import Settings

Format = Literal["terminal", "tsv", "json"]


def command(
    files: Files = None,
    reference: Annotated[
        list[str] | None,
        Option(
            metavar="FILE",
            help="The true parts: a score, a truth table, or a folder of them. May be repeated.",
        ),
    ] = None,
    errors: Annotated[
        bool, Option("--errors", help="List the wrong links by bar and beat.")
    ] = False,
    policy: Annotated[
        str | None,
        Option(metavar="NAME|FILE", help="First separate with this policy, as connect would."),
    ] = None,
    parts: Parts = None,
    merge: Merge = False,
    layers: Annotated[
        bool, Option("--layers", help="Take each sub-spine or <voice> of a part as a voice.")
    ] = False,
    to: Annotated[Format | None, Option(help="The output's format. [default: terminal]")] = None,
    output: OutputFile = None,
    from_: From = None,
    encoding: Encoding = None,
    time_unit: Unit = None,
    mono: Annotated[
        bool, Option("--mono", help="Reduce each true part to one line, as benchmarks do.")
    ] = False,
    jobs: Jobs = None,
) -> None:
    """Score a separation against the source's parts, or any program's output against a reference.

    \b
    Examples:
      contigs --mono *.krn | connect | vsep-eval
      connect fugue.krn | vsep-eval --errors
      connect --piano sonata.mxl | vsep-eval
      vsep-eval --reference fugue.krn other-program.mid
      vsep-eval --layers --reference sonata.krn other-program.musicxml
    """
    format: Format = choose_format(to, output, get_args(Format))
    if reference and (parts or merge) and not policy:
        raise InputError("with --reference, --part and --merge need --policy, which separates")
    if layers and mono:
        raise InputError("--mono keeps only each part's first layer: drop it or --layers")
    hints, settings = Hints(encoding, time_unit), None
    if policy or parts or merge:
        settings = Settings(
            load_policy(policy or DEFAULT_POLICY), parts=tuple(parts or ()), merge=merge
        )

    score = partial(_score, settings, layers, errors)

    def against(references: References) -> Iterator[Scored | OnPaper]:
        inputs = Reading(files, from_, mono and settings is not None, jobs, hints)
        for position, outcome in enumerate(outcomes(_as_it_is, inputs)):
            result: Scored | OnPaper | None = None
            if piece := outcome.value:
                try:
                    truth = references.find(piece.name, position)
                    if truth.moments and not (settings or errors):
                        result = OnPaper(piece.name, judge_on_paper(piece, truth))
                    else:
                        result = score(piece, truth)
                except InputError as error:
                    outcome.failure = str(_located(error, outcome.name))
            report(outcome)
            if result:
                yield result

    if reference and "-" in reference and "-" in (files or ["-"]):
        raise InputError("standard input cannot be both the reference and what is scored")
    if reference:
        references = References(reference, mono, hints, layers)
        write_either_report(against(references), format, errors, output)
    else:
        pieces = results(score, Reading(files, from_, mono, jobs, hints))
        write_either_report(pieces, format, errors, output)


def _score(
    settings: Settings | None,
    layers: bool,
    errors: bool,
    piece: Piece,
    truth: Reference | None = None,
) -> Scored | OnPaper:
    if is_in_hands(piece, settings) and not (layers or errors):
        return OnPaper(piece.name, judge_hands(piece, settings, truth))
    return scored(*judge(piece, settings, truth, layers=layers), errors)


def _located(error: InputError, name: str) -> InputError:
    """A fault of the reference has its own file."""
    return (
        InputError(str(error), file=name)
        if error.file
        else InputError(error.cause, error.line, name)
    )


def _as_it_is(piece: Piece) -> Piece:
    return piece
