"""Output files: their format by name, and writing them whole or not at all."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from stat import S_IMODE, S_IWUSR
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


def is_device(path: str | os.PathLike[str]) -> bool:
    """Whether it is written to and not replaced, as a named pipe is."""
    is_descriptor = os.fspath(path).startswith(("/dev/stdout", "/dev/stderr", "/dev/fd/"))
    return is_descriptor or (os.path.exists(path) and not os.path.isfile(path))


def is_read_only(path: str | os.PathLike[str]) -> bool:
    """The mode counts too, since the superuser has access to every file."""
    return os.path.isfile(path) and not (
        os.stat(path).st_mode & S_IWUSR and os.access(path, os.W_OK)
    )


def check_writable(path: str | os.PathLike[str]) -> None:
    if is_read_only(path):
        raise InputError("read-only, so it is not replaced", file=os.fspath(path))


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` when the block ends well and has written something."""
    if is_device(path) or not os.path.basename(path):  # the system refuses a folder
        with open(path, "ab") as device:
            yield device
        return
    check_writable(path)
    target = os.path.realpath(path)
    partial = os.path.join(os.path.dirname(target), f".contigtools-{os.urandom(6).hex()}")
    try:
        with open(partial, "xb") as file:
            with suppress(FileNotFoundError):
                os.chmod(partial, S_IMODE(os.stat(target).st_mode))
            yield file
        if os.path.getsize(partial):
            os.replace(partial, target)
    except OSError as error:
        if error.filename in (None, partial, target):
            error.filename = os.fspath(path)
        raise
    finally:
        with suppress(OSError):
            os.remove(partial)


def save(path: str | os.PathLike[str], data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)
