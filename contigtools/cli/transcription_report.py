"""What `vsep-eval` prints for piano music and for performances: a row each, and the mean."""

import json
from collections.abc import Iterator
from itertools import chain
from os.path import basename
from statistics import fmean
from typing import NamedTuple, TypeVar

from contigtools.cli.eval_report import Row, Scored, write_report
from contigtools.cli.output import open_output
from contigtools.cli.rows import tsv_of
from contigtools.errors import InputError
from contigtools.metrics.piano import PianoScores
from contigtools.metrics.transcription import PaperScores
from contigtools.music.text import printable

Kind = TypeVar("Kind")

_MIXED = "lines, piano scores and performances have different measures: run each kind alone"


class OnPaper(NamedTuple):
    name: str
    scores: PaperScores | PianoScores


def write_either_report(
    pieces: Iterator[Scored | OnPaper], format: str, errors: bool, path: str | None
) -> None:
    """The first piece and its reference decide what is measured."""
    first = next(pieces, None)
    pieces = chain([first] if first else [], pieces)
    if not isinstance(first, OnPaper):
        write_report(_all_of(Scored, pieces), format, errors, path)
        return
    performances = list(_all_of(OnPaper, pieces))
    if len({type(each.scores) for each in performances}) > 1:
        raise InputError(_MIXED)
    rows: list[Row] = [{"piece": name, **scores._asdict()} for name, scores in performances]
    mean: Row = {"piece": "mean", "notes": sum(each.scores.notes for each in performances)}
    for column in first.scores._fields[1:]:
        shares = [getattr(each.scores, column) for each in performances]
        mean[column] = None if None in shares else fmean(shares)
    with open_output(path) as write:
        if format == "tsv":
            write(tsv_of([list(mean), *(list(row.values()) for row in (*rows, mean))]))
        elif format == "json":
            write((json.dumps({"pieces": rows, "mean": mean}, indent=2) + "\n").encode())
        else:
            write(_screen(rows + [mean] * (len(rows) > 1)).encode())


def _all_of(kind: type[Kind], pieces: Iterator[object]) -> Iterator[Kind]:
    for piece in pieces:
        if not isinstance(piece, kind):
            raise InputError(_MIXED)
        yield piece


def _screen(rows: list[Row]) -> str:
    shares = [
        column for column in list(rows[0])[2:] if any(row[column] is not None for row in rows)
    ]
    lines = [["piece", "notes", *shares]] + [
        [
            printable(basename(str(row["piece"]))),
            f"{row['notes']:,}",
            *("" if row[column] is None else f"{row[column]:.1%}" for column in shares),
        ]
        for row in rows
    ]
    width = max(len(name) for name, *_ in lines)
    return "".join(
        name.ljust(width)
        + "".join(cell.rjust(max(len(top), 8) + 2) for cell, top in zip(cells, lines[0][1:]))
        + "\n"
        for name, *cells in lines
    )
