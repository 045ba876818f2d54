"""Entry points. A process imports the one command that it runs, and leaves without clean-up."""

import gc
import os
import signal
import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from typing import NoReturn

FILTERS = (
    "contigs",
    "connect",
    "score-conn",
    "vsep-eval",
    "vsep-train",
    "vsep-show",
    "vsep-quantize",
)
COMMANDS = (*FILTERS, "batch", "train-model")
_THREAD_COUNTS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


def contigtools() -> NoReturn:
    """`contigtools COMMAND ...`"""
    if len(sys.argv) > 1 and sys.argv[1] in COMMANDS:
        command = sys.argv.pop(1)
        _run(f"contigtools {command}", [command], completion=False)
    _run("contigtools", COMMANDS)


def _run(program: str, commands: Sequence[str], completion: bool = True) -> NoReturn:
    # Cores go to whole pieces; BLAS threads would only contend, and could change the last digit.
    os.environ.update(dict.fromkeys(_THREAD_COUNTS, "1"))
    gc.set_threshold(200_000)  # no collection while modules load
    bytes(2**24)  # after freeing a block this large, glibc keeps arrays' memory for reuse
    if not (sys.stdin and sys.stdout and sys.stderr):
        sys.exit(f"{program}: a standard stream is closed; redirect it to {os.devnull} instead")
    try:
        status = _status_of(program, commands, completion)
    except KeyboardInterrupt:
        status = 128 + signal.SIGINT
    if status == 128 + signal.SIGINT:  # a shell loop stops only if the signal itself ends us
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.raise_signal(signal.SIGINT)
    os._exit(status)  # freeing every object one by one would take longer than a small piece


def _status_of(program: str, commands: Sequence[str], completion: bool) -> int:
    import typer

    from contigtools.cli import messages
    from contigtools.errors import InputError

    for number in signal.Signals:  # unwind, so that no partial file stays; Windows has no SIGHUP
        if number.name in ("SIGTERM", "SIGHUP") and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, lambda number, _: sys.exit(128 + number))
    messages.program = commands[0] if len(commands) == 1 else program
    app = typer.Typer(
        add_completion=completion,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
        no_args_is_help=len(commands) > 1,
    )
    if len(commands) > 1:
        app.callback()(import_module("contigtools.cli.options").overview)
    for name in commands:
        app.command(name)(import_module(f"contigtools.cli.{name.replace('-', '_')}").command)

    status = 0
    try:
        try:
            typer.main.get_command(app).main(prog_name=program)
        except SystemExit as stop:
            status = int(stop.code or 0)
        sys.stdout.flush()
    except BrokenPipeError:
        return messages.BROKEN_PIPE
    except InputError as error:
        messages.fail(str(error))
    except OSError as error:
        messages.fail(messages.described(error))
    except MemoryError:
        messages.fail("out of memory")
    return status or int(messages.failures > 0)


contigs, connect, score_conn, vsep_eval, vsep_train, vsep_show, vsep_quantize = (
    partial(_run, command, [command]) for command in FILTERS
)
