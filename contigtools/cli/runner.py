"""What every command does around its own work: read pieces, spread them over cores, report."""

import os
import sys
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from typing import Generic, NamedTuple, TypeVar

from contigtools.cli import messages
from contigtools.errors import InputError
from contigtools.formats import InputFormat
from contigtools.formats.stream import Source, sources
from contigtools.mono import reduce_to_mono
from contigtools.piece import Piece

Value = TypeVar("Value")


class Inputs(NamedTuple):
    """The shared options that say what to read, and how."""

    files: list[str] | None
    format: InputFormat | None = None
    mono: bool = False
    jobs: int | None = None


@dataclass(slots=True)
class Outcome(Generic[Value]):
    """What became of one piece."""

    name: str
    last: bool
    value: Value | None = None
    failure: str = ""
    notices: list[str] = field(default_factory=list)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def results(work: Callable[[Piece], Value], inputs: Inputs) -> Iterator[Value]:
    """`work(piece)` for each piece in order. A piece that fails is reported and skipped."""
    for outcome in outcomes(work, inputs):
        report(outcome)
        if outcome.value is not None:
            yield outcome.value


def outcomes(
    work: Callable[[Piece], Value], inputs: Inputs, *, single: str = "", progress: bool = True
) -> Iterator[Outcome[Value]]:
    """Each piece's outcome in order, not yet reported.

    `single` names an output format that holds one piece only: several are then refused.
    """
    paths = inputs.files or ["-"]
    if "-" in paths and sys.stdin.isatty():
        messages.notice("waiting for a score on standard input (name a file, or see --help)")
    pieces = sources(paths, inputs.format)
    first = next(pieces)
    attempt = partial(_attempt, work, inputs.mono)
    if first.last:
        yield attempt(first)
        return
    if single:
        raise InputError(
            f"{single} output holds one piece and the input has several: run each alone"
        )

    pieces = chain([first], pieces)
    jobs = inputs.jobs or cores()
    if jobs == 1:
        done: Iterator[Outcome[Value]] = map(attempt, pieces)
    else:
        from contigtools.cli.workers import parallel_map

        done = parallel_map(attempt, pieces, jobs)
    done = chain([next(done)], done)  # workers fork before the bar's thread starts
    # Of the commands in a pipeline, only the one that reads files draws a bar.
    wanted = progress and ("-" not in paths or os.path.isfile("/dev/stdin"))
    with messages.progress("pieces", len(paths) if len(paths) > 1 else None, wanted) as advance:
        for outcome in done:
            yield outcome
            advance()


def report(outcome: Outcome[Value]) -> None:
    for notice in outcome.notices:
        messages.notice(f"{outcome.name}: {notice}")
    if outcome.failure:
        messages.fail(outcome.failure)


def _attempt(work: Callable[[Piece], Value], mono: bool, source: Source) -> Outcome[Value]:
    try:
        piece = source.read()
        if mono:
            piece = reduce_to_mono(piece)
        return Outcome(piece.name, source.last, work(piece), notices=_notices(piece))
    except InputError as error:
        refusal = error
    except MemoryError:
        refusal = InputError("out of memory")
    except Exception as error:  # a bug, which must not cost a batch its other pieces
        traceback.print_exc()
        refusal = InputError(f"internal error: {error!r}")
    return Outcome(source.name, source.last, failure=str(source.locate(refusal)))


def _notices(piece: Piece) -> list[str]:
    counts = ", ".join(f"{kind} ({count})" for kind, count in piece.left_out.items() if count)
    return [*dict.fromkeys(piece.notices), *([f"left out: {counts}"] if counts else [])]
