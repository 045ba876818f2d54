"""Output files: their format by name, and writing them whole or not at all."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import BinaryIO, TypeVar

from contigtools.errors import InputError

Format = TypeVar("Format", bound=str)

ENDINGS = {
    "kern": (".krn", ".kern"),
    "table": (".hmd", ".table"),
    "tsv": (".tsv",),
    "musicxml": (".musicxml", ".xml"),
    "mxl": (".mxl",),
    "midi": (".mid", ".midi"),
    "json": (".json",),
    "svg": (".svg",),
    "html": (".html",),
    "terminal": (".txt",),
}


def choose_format(to: Format | None, path: str | None, allowed: Sequence[Format]) -> Format:
    """`to`, or else the format of the output file's ending, or else the first one allowed."""
    ending = os.path.splitext(path or "")[1].lower()
    if not (path and ending) or (to and (to, ending) != ("musicxml", ".mxl")):
        return to or allowed[0]
    for format in allowed:
        if ending in ENDINGS[format]:
            return format
    endings = ", ".join(ENDINGS[format][0] for format in allowed)
    raise InputError(f"cannot write {ending}: end the name in {endings}, or give --to", file=path)


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` when the block ends well and has written something."""
    is_descriptor = os.fspath(path).startswith(("/dev/stdout", "/dev/stderr", "/dev/fd/"))
    if is_descriptor or (os.path.exists(path) and not os.path.isfile(path)):  # such as a named pipe
        with open(path, "ab") as device:
            yield device
        return
    target = os.path.realpath(path)
    partial = os.path.join(os.path.dirname(target), f".contigtools-{os.urandom(6).hex()}")
    try:
        with open(partial, "xb") as file:
            yield file
        if os.path.getsize(partial):
            with suppress(FileNotFoundError):
                shutil.copymode(target, partial)
            os.replace(partial, target)
    except OSError as error:
        if error.filename in (None, partial):
            error.filename = os.fspath(path)
        raise
    finally:
        with suppress(OSError):
            os.remove(partial)
