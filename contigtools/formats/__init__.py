"""A folder a format: its reader, from bytes to a piece, and its writer."""

from typing import Literal, NamedTuple

from contigtools.music.report import Report

InputFormat = Literal["kern", "table", "tsv", "musicxml", "midi", "mei", "abc"]
TimeUnit = Literal["quarters", "seconds", "ms"]  # of a table's times
OutputFormat = Literal["kern", "table", "tsv", "musicxml", "mxl", "midi"]


class Hints(NamedTuple):
    """What the user says of files that may not say it themselves."""

    encoding: str | None = None
    time_unit: TimeUnit | None = None


NO_HINTS = Hints()


class Output(NamedTuple):
    """What a writer returns."""

    data: bytes
    report: Report  # all that there is to say of the piece, from its reading on


class PartFiles(NamedTuple):
    """A piece as a file for each voice."""

    stem: str  # the piece's name, fit for a file
    files: dict[str, bytes]  # by the rest of their names: "2-Alto.krn"
    report: Report
