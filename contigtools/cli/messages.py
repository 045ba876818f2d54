"""Standard error: notices, failures and progress."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from contigtools.music.text import printable

BROKEN_PIPE = 141  # the status of a process that SIGPIPE ends, which Windows lacks

program = "contigtools"
failures = 0  # any makes the exit status 1


def notice(text: str) -> None:
    sys.stderr.write(f"{program}: {printable(text)}\n")
    sys.stderr.flush()


def fail(text: str) -> None:
    """Report a failure. The command goes on, and ends with a failing status."""
    global failures
    failures += 1
    notice(text)


def described(error: OSError) -> str:
    place = f"{error.filename}: " if error.filename else ""
    return place + (error.strerror or str(error)).lower()


@contextmanager
def progress(unit: str, total: int | None, wanted: bool = True) -> Iterator[Callable[[], None]]:
    """Gives a function to call after each unit of work. Shows a bar only on a terminal."""
    if not (wanted and sys.stderr.isatty()):
        yield lambda: None
        return
    from rich import progress as bars
    from rich.console import Console

    with bars.Progress(
        bars.TextColumn(program),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TextColumn(unit),
        bars.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(unit, total=total)
        yield lambda: bar.advance(task)
