"""Where data goes: standard output, or a file that appears whole or not at all."""

import os
import shutil
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import BinaryIO, TypeVar

from contigtools.cli.runner import Inputs, outcomes, report
from contigtools.errors import InputError
from contigtools.formats import FORMAT_BY_ENDING
from contigtools.formats.joining import SEGMENT_OPENING, TsvJoiner, segment
from contigtools.piece import Piece

Format = TypeVar("Format", bound=str)
Write = Callable[[bytes], None]

_BINARY = ("midi", "mxl")
_HUMDRUM = ("kern", "table")
_STREAMS = (*_HUMDRUM, "tsv", "terminal")


def choose_format(to: Format | None, path: str | None, allowed: Sequence[Format]) -> Format:
    """`--to`, or else the format of the output file's ending, or else the first one allowed."""
    ending = os.path.splitext(path or "")[1].lower()
    if not ending or (to and (to, ending) != ("musicxml", ".mxl")):
        return to or allowed[0]
    for format in allowed:
        if format == FORMAT_BY_ENDING.get(ending):
            return format
    endings = ", ".join(known for known, format in FORMAT_BY_ENDING.items() if format in allowed)
    raise InputError(
        f"cannot write {ending}: end the name in {endings}, or give --to", file=path or ""
    )


def write_pieces(
    render: Callable[[Piece], bytes], inputs: Inputs, format: str, path: str | None
) -> None:
    """Run a filter: `render` gives one piece as a whole file, and the files are joined in order."""
    on_screen = path in (None, "-") and sys.stdout.isatty()
    if on_screen and format in _BINARY:
        raise InputError(f"{format} is binary and would garble the terminal: use -o FILE or a pipe")
    single = "" if format in _STREAMS else format
    tables = TsvJoiner()
    with open_output(path) as write:
        opened = b""
        for index, outcome in enumerate(
            outcomes(render, inputs, single=single, progress=not on_screen)
        ):
            data = outcome.value
            if format == "tsv":
                data, lost = tables.add(outcome.name, data)
                if lost:
                    outcome.notices.append(f"left out, not in the first piece: {', '.join(lost)}")
            elif format in _HUMDRUM and (index or not outcome.last):
                data = segment(outcome.name, data).removeprefix(opened)
            if data:
                write(data)
            report(outcome)
            if format in _HUMDRUM and not outcome.last:
                # Tells the next command that this piece is whole, and, should this process be
                # killed, that the stream is not.
                write(opened := SEGMENT_OPENING)


@contextmanager
def open_output(path: str | None) -> Iterator[Write]:
    """Gives a function that writes bytes. A file is replaced at the end, if any came."""
    if path is None or path == "-":
        yield _writer(sys.stdout.buffer)
    elif os.path.exists(path) and not os.path.isfile(path):  # a device or a named pipe
        with open(path, "wb") as device:
            yield _writer(device)
    else:
        target = os.path.realpath(path)
        partial = os.path.join(os.path.dirname(target), f".contigtools-{os.urandom(6).hex()}")
        try:
            with open(partial, "xb") as file:
                yield _writer(file)
            if os.path.getsize(partial):
                with suppress(FileNotFoundError):
                    shutil.copymode(target, partial)
                os.replace(partial, target)
        except OSError as error:
            if error.filename in (None, partial):
                error.filename = path
            raise
        finally:
            with suppress(OSError):
                os.remove(partial)


def _writer(file: BinaryIO) -> Write:
    def write(data: bytes) -> None:
        try:
            file.write(data)
            file.flush()
        except BrokenPipeError:
            sys.exit(128 + signal.SIGPIPE)

    return write
