"""Where data goes: standard output or a file."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import BinaryIO

from contigtools.cli import messages
from contigtools.cli.runner import Reading, outcomes, report
from contigtools.errors import InputError
from contigtools.formats import Output
from contigtools.music.piece import Piece
from contigtools.music.text import for_terminal
from contigtools.streams.joining import Joiner
from contigtools.streams.saving import choose_format as choose_format
from contigtools.streams.saving import is_device, replacing


def write_pieces(
    render: Callable[[Piece], Output], inputs: Reading, format: str, path: str | None
) -> None:
    """Run a filter: `render` gives one piece as a whole file, and the files are joined in order."""
    on_screen = path in (None, "-") and sys.stdout.isatty()
    if on_screen and format in ("midi", "mxl"):
        raise InputError(f"{format} is binary and would garble the terminal: use -o FILE or a pipe")
    joiner = Joiner(format)
    with open_output(path) as write:
        for outcome in outcomes(render, inputs, format, progress=not on_screen):
            data = outcome.value.data if outcome.value else None
            for block in joiner.add(outcome.name, data, outcome.last):
                write(block)
            report(outcome)


@contextmanager
def open_output(path: str | None) -> Iterator[Callable[[bytes], None]]:
    """Gives a function that writes bytes at once. If anything fails, an earlier file stays."""
    if path is None or path == "-":
        yield partial(_write, sys.stdout.buffer)
        return
    with replacing(path) as file:
        yield partial(_write, file)
        if messages.failures and os.path.exists(path) and not is_device(path) and file.tell():
            raise InputError("left as it was, since not every piece was done", file=path)


def _write(file: BinaryIO, data: bytes) -> None:
    try:
        file.write(for_terminal(data) if file.isatty() else data)
        file.flush()
    except BrokenPipeError:
        sys.exit(messages.BROKEN_PIPE)
