"""What every command does around its own work: read pieces, spread them over cores, report."""

import gc
import os
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from typing import Generic, NamedTuple, TypeVar

from contigtools.cli import messages
from contigtools.errors import InputError
from contigtools.formats import NO_HINTS, Hints, InputFormat, Output, PartFiles
from contigtools.music.mono import reduce_to_mono
from contigtools.music.piece import Piece
from contigtools.streams.cutting import Source, sources
from contigtools.streams.joining import check_holds_several
from contigtools.streams.reading import reader_of

Item = TypeVar("Item")
Value = TypeVar("Value")


class Reading(NamedTuple):
    """The shared options that say what to read, and how."""

    files: list[str] | None
    format: InputFormat | None = None
    mono: bool = False
    jobs: int | None = None
    hints: Hints = NO_HINTS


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


def results(work: Callable[[Piece], Value], inputs: Reading) -> Iterator[Value]:
    """`work(piece)` for each piece in order. A piece that fails is reported and skipped."""
    for outcome in outcomes(work, inputs):
        report(outcome)
        if outcome.value is not None:
            yield outcome.value


def outcomes(
    work: Callable[[Piece], Value], inputs: Reading, to: str = "", progress: bool = True
) -> Iterator[Outcome[Value]]:
    """Each piece's outcome in order, not yet reported. Several must fit the output format `to`."""
    paths = inputs.files or ["-"]
    if "-" in paths and sys.stdin.isatty():
        messages.notice("waiting for a score on standard input (name a file, or see --help)")
    pieces = sources(paths, inputs.format, inputs.hints)
    first = next(pieces)
    if first.last:
        yield attempt(work, inputs.mono, first)
        return
    if to:
        check_holds_several(to)
    if isinstance(first.content, tuple):
        reader_of(first.content[0])  # imported once, and not in each forked worker
    # Of the commands in a pipeline, only the one that reads files draws a bar.
    progress = progress and ("-" not in paths or os.path.isfile("/dev/stdin"))
    bar = messages.progress("pieces", len(paths) if len(paths) > 1 else None, progress)
    try:
        yield from spread(
            partial(attempt, work, inputs.mono), chain([first], pieces), inputs.jobs, bar
        )
    except InputError as error:  # a worker died; as an outcome, it reaches the next command too
        yield Outcome("the remaining pieces", last=True, failure=str(error))


def spread(
    function: Callable[[Item], Value],
    items: Iterator[Item],
    jobs: int | None,
    bar: AbstractContextManager[Callable[[], None]],
) -> Iterator[Value]:
    """`function` of each item, of which there is at least one, in order and on `jobs` cores."""
    with mapping(function, jobs or cores()) as values_of:
        values = values_of(items)
        first = next(values)  # workers fork before the bar's thread starts
        with bar as advance:
            for value in chain([first], values):
                yield value
                advance()


def mapping(
    function: Callable[[Item], Value], jobs: int
) -> AbstractContextManager[Callable[[Iterator[Item]], Iterator[Value]]]:
    """Gives a map of `function` in `jobs` processes. It must be picklable, so no closure."""
    if jobs == 1:
        return nullcontext(partial(map, function))
    from contigtools.cli.workers import parallel_map

    return parallel_map(function, jobs)


def report(outcome: Outcome[Value]) -> None:
    for notice in outcome.notices:
        messages.notice(f"{outcome.name}: {notice}")
    if outcome.failure:
        messages.fail(outcome.failure)


def attempt(work: Callable[[Piece], Value], mono: bool, source: Source) -> Outcome[Value]:
    gc.disable()  # searching a large piece's notes for cycles would take a sixth of the time
    try:
        return _outcome(work, mono, source)
    except InputError as error:
        refusal = error
    except MemoryError:
        refusal = InputError("out of memory")
    except Exception as error:  # a bug, which must not cost a batch its other pieces
        traceback.print_exc()
        refusal = InputError(f"internal error: {error!r}")
    finally:
        gc.enable()
    return Outcome(source.name, source.last, failure=str(source.locate(refusal)))


def _outcome(work: Callable[[Piece], Value], mono: bool, source: Source) -> Outcome[Value]:
    piece = reduce_to_mono(source.read()) if mono else source.read()
    value = work(piece)
    told = value.report if isinstance(value, Output | PartFiles) else piece.report
    return Outcome(piece.name, source.last, value, notices=told.lines())
