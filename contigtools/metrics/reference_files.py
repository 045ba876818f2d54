"""References read from files: scores in any input format, and truth tables."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator
from functools import partial
from io import BytesIO
from itertools import repeat
from math import isfinite

from contigtools.errors import InputError
from contigtools.formats import NO_HINTS, Hints, TimeUnit
from contigtools.formats.tsv.cells import Columns
from contigtools.formats.tsv.names import roles_of
from contigtools.formats.tsv.sheet import read_sheet, with_decimal_points
from contigtools.formats.tsv.times import literal
from contigtools.limits import MAX_BYTES
from contigtools.metrics.reference import ListedNote, Moment, Reference, reference_of
from contigtools.music.mono import reduce_to_mono
from contigtools.music.text import harmless, printable
from contigtools.streams.cutting import check_size, cut
from contigtools.streams.names import shared_folders
from contigtools.streams.recognition import recognise, starts_as_humdrum

TRUTH_ENDING = ".truth.tsv"


class References:
    """The references in some files and folders, and which one goes with which piece."""

    def __init__(
        self,
        paths: Iterable[str],
        mono: bool = False,
        hints: Hints = NO_HINTS,
        layers: bool = False,
    ) -> None:
        self._read = partial(read_references, mono=mono, hints=hints, layers=layers)
        self._given: list[tuple[str, Reference]] = []
        self._in_folders: dict[str, list[str]] = {}  # paths by stem, read only when needed
        self._has_folder = False
        for path in paths:
            if os.path.isdir(path):
                self._has_folder = True
                for name in sorted(os.listdir(path)):
                    self._in_folders.setdefault(_stem(name), []).append(os.path.join(path, name))
            else:
                self._given += self._read(path)

    def find(self, name: str, position: int) -> Reference:
        """The only reference; or else the one of that name, ending aside; or else by position."""
        given, stem = self._given, _stem(name)
        if len(given) == 1 and not self._has_folder:
            return given[0][1]
        same_name = [found for label, found in given if harmless(label) == harmless(name)]
        near = [
            (shared_folders(label, name), found) for label, found in given if _stem(label) == stem
        ]
        nearest = max((folders for folders, _ in near), default=0)
        same_stem = [found for folders, found in near if folders == nearest]
        for matches in same_name, same_stem:
            if len(matches) == 1:
                return matches[0]
        paths = self._in_folders.get(stem, [])
        paths = [path for path in paths if path.endswith(TRUTH_ENDING)] or paths
        if len(paths) > 1:
            raise InputError(f"more than one reference has its name: {', '.join(paths)}")
        if paths:
            return next(self._read(paths[0]))[1]
        if position >= len(given) or self._has_folder:
            raise InputError("no reference has its name")
        return given[position][1]


def _stem(name: str) -> str:
    name = harmless(os.path.basename(name))
    return (
        name.removesuffix(TRUTH_ENDING)
        if name.endswith(TRUTH_ENDING)
        else os.path.splitext(name)[0]
    )


def read_references(
    path: str, mono: bool, hints: Hints = NO_HINTS, layers: bool = False
) -> Iterator[tuple[str, Reference]]:
    """Each piece of a file, by name. `-` is standard input."""
    file = "stdin" if path == "-" else printable(path)
    with open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-") as stream:
        data = stream.read(MAX_BYTES + 1)
    try:
        check_size(data)
        if truth := _truth_table(data, hints.time_unit):
            yield path, truth
            return
        for source in cut(BytesIO(data), file, None, hints, "stdin" if path == "-" else path):
            piece = source.read()
            yield piece.name, reference_of(reduce_to_mono(piece) if mono else piece, layers=layers)
    except InputError as error:
        raise InputError(error.cause, error.line, file) from None


def _truth_table(data: bytes, unit: TimeUnit | None) -> Reference | None:
    """A table without durations: onset in seconds, pitch, and a part or a place in the score.

    None for anything else.
    """
    if not data or starts_as_humdrum(data) or recognise(data) != "tsv":
        return None
    try:
        header, rows, header_line = read_sheet(data, ("onset", "pitch"))
    except InputError:  # the reader of notes knows more names, or else says the same
        return None
    names = [name.lower() for name in header]
    has_truth = {"part", "score_onset"} & {*names}
    if "duration" in names or (not roles_of(header).missing and (unit or not has_truth)):
        return None
    is_on_paper = "score_onset" in names and "part" not in names
    for name in "onset", "pitch", *(("score_onset", "beat") if is_on_paper else ("part",)):
        if names.count(name) != 1:
            raise InputError(f"a truth table needs one column named {name}", header_line)
    columns = Columns(
        {name: [row[at] for _, row in rows] for at, name in enumerate(names)},
        [line for line, _ in rows],
    )
    columns.cells |= with_decimal_points({"onset": columns.cells["onset"]}, columns.lines)
    onsets = columns.parse("onset", _seconds, "a number of seconds")
    if is_on_paper:
        places, beats = (
            columns.parse(n, literal, "quarter notes") for n in ("score_onset", "beat")
        )
        staves = columns.counts("staff")
        played = list(map(ListedNote, onsets, repeat(0), columns.pitches(), staves))
        return Reference(played, True, [Moment(at, not beat) for at, beat in zip(places, beats)])
    notes = zip(onsets, columns.pitches(), columns.counts("part", low=1), strict=True)
    listed = [ListedNote(onset, 0, pitch, part) for onset, pitch, part in notes if part]
    if not listed:
        raise InputError("the truth table gives no note a part")
    return Reference(listed, in_seconds=True)


def _seconds(cell: str) -> float:
    if not isfinite(seconds := float(cell)):
        raise ValueError(cell)
    return seconds
