"""Where data goes: standard output or a file."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

from contigtools.cli import messages
from contigtools.cli.runner import Reading, outcomes, report
from contigtools.errors import InputError
from contigtools.formats import Output
from contigtools.music.piece import Piece
from contigtools.streams.joining import Joiner
from contigtools.streams.saving import choose_format as choose_format
from contigtools.streams.saving import replacing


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
    """Gives a function that writes bytes at once."""
    with nullcontext(sys.stdout.buffer) if path is None or path == "-" else replacing(path) as file:

        def write(data: bytes) -> None:
            try:
                file.write(data)
                file.flush()
            except BrokenPipeError:
                sys.exit(messages.BROKEN_PIPE)

        yield write
