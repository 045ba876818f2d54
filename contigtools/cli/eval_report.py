"""What `vsep-eval` prints: a row for each piece, a pooled row, and the wrong links."""

import io
from collections.abc import Iterable, Iterator
from itertools import chain
from os.path import basename
from typing import NamedTuple

from contigtools.cli import messages
from contigtools.cli.output import open_output
from contigtools.cli.rows import Cell, note_name, place, tsv_of
from contigtools.metrics.counts import Counts
from contigtools.metrics.evaluation import Evaluation
from contigtools.music.meter import Bars
from contigtools.music.piece import Piece
from contigtools.music.places import Places
from contigtools.music.text import as_unicode, encoding_notices, printable
from contigtools.music.voices import Separation

Row = dict[str, Cell]

POOLED = "pooled"
_SEPARATED = "pieces that vsep-eval separated itself, to score its own voices: {}"
_ERROR_COLUMNS = (
    "bar",
    "beat",
    "voice",
    "from",
    "to",
    "from_part",
    "to_part",
    "step",
    "confidence",
)
_MISMATCHES = {
    "missing_notes": "of the reference missing, counted as errors",
    "doubled_notes": "doubled, with their links counted",
    "unscored_notes": "with no true part, not scored",
}
_SCREEN_COLUMNS = {
    "notes": ("notes", "{:,}"),
    "voices": ("voices", "{}"),
    "tr_precision": ("TR-prec", "{:.2%}"),
    "tr_recall": ("TR-rec", "{:.2%}"),
    "tr_f1": ("F1", "{:.2%}"),
    "accuracy": ("accuracy", "{:.2%}"),
    "s_o": ("S_o", "{:.2f}"),
    "s_u": ("S_u", "{:.2f}"),
    "cc": ("CC", "{:.2%}"),
    "false_fifths": ("5ths", "{}"),
}


class Scored(NamedTuple):
    name: str
    counts: Counts
    voices: int | None = None
    policy: str = ""
    used_staves: bool = False
    errors: tuple[Row, ...] = ()
    places: tuple[str, ...] = ()  # of the errors, for the screen

    def row(self) -> Row:
        counts = self.counts
        return {
            "piece": self.name,
            "notes": counts.notes,
            "voices": self.voices,
            "tr_precision": counts.precision,
            "tr_recall": counts.recall,
            "tr_f1": counts.f1,
            "accuracy": counts.accuracy,
            "s_o": counts.s_o,
            "s_u": counts.s_u,
            "cc": counts.cc,
            "true_links": counts.true_links,
            "links": counts.links,
            "wrong_links": counts.links - counts.right_links,
            "connections": counts.connections,
            **{column: getattr(counts, column) for column in _MISMATCHES},
            "policy": self.policy,
            "used_staves": int(self.used_staves),
            "separated": counts.separated,
            "false_fifths": counts.false_fifths,
        }


def scored(
    piece: Piece, separation: Separation, evaluation: Evaluation, with_errors: bool
) -> Scored:
    onsets = [piece.notes[link.after].onset for link in evaluation.wrong_links]
    return Scored(
        piece.name,
        evaluation.counts,
        len(set(separation.voices) - {0}),
        separation.policy,
        separation.used_staves,
        tuple(_errors(piece, separation, evaluation)) if with_errors else (),
        tuple(map(Places(piece).name, onsets)) if with_errors else (),
    )


def _errors(piece: Piece, separation: Separation, evaluation: Evaluation) -> Iterator[Row]:
    bars, notes = Bars(piece), piece.notes
    for (before, after), parts in zip(evaluation.wrong_links, evaluation.wrong_parts, strict=True):
        cells: tuple[Cell, ...] = (
            *place(piece, bars, notes[after].onset),
            separation.voices[after],
            note_name(notes[before]),
            note_name(notes[after]),
            *(" ".join(map(str, holders)) for holders in parts),
            separation.steps[after] or None,
            separation.confidences[after],
        )
        yield dict(zip(_ERROR_COLUMNS, cells, strict=True))


def write_report(pieces: Iterable[Scored], format: str, errors: bool, path: str | None) -> None:
    """Nothing is written if no piece could be scored."""
    with open_output(path) as write:
        rows = _with_pooled(pieces, is_on_screen=format == "terminal" and path in (None, "-"))
        if format == "tsv":
            for position, piece in enumerate(rows):
                header = ["piece", *_ERROR_COLUMNS, "separated"] if errors else list(piece.row())
                body = [
                    [piece.name, *error.values(), piece.counts.separated] for error in piece.errors
                ]
                body = body if errors else [list(piece.row().values())]
                write(tsv_of(body if position else chain([header], body)))
        elif table := list(rows):
            for notice in encoding_notices(*(piece.name for piece in table)):
                messages.notice(notice)
            text = _json(table, errors) if format == "json" else _screen(table, path)
            write(text.encode())


def _with_pooled(pieces: Iterable[Scored], is_on_screen: bool) -> Iterator[Scored]:
    """The pieces, each with its caveats on standard error, and then their sum."""
    total, policies, used_staves = Counts(), set(), False
    for piece in pieces:
        caveats = [
            f"notes {what}: {count}"
            for column, what in _MISMATCHES.items()
            if (count := getattr(piece.counts, column))
        ]
        if piece.used_staves:
            caveats.append("separated with --use-staves, so not blind to the source")
        for caveat in caveats:
            messages.notice(f"{piece.name}: {caveat}")
        total += piece.counts
        policies.add(piece.policy)
        used_staves |= piece.used_staves
        yield piece
    if total.separated and not is_on_screen:
        messages.notice(_SEPARATED.format(total.separated))
    if policies:
        yield Scored(POOLED, total, None, " ".join(sorted(filter(None, policies))), used_staves)


def _json(table: list[Scored], errors: bool) -> str:
    import json

    table = [p._replace(name=as_unicode(p.name), policy=as_unicode(p.policy)) for p in table]
    pieces = [{**p.row(), **({"errors": p.errors} if errors else {})} for p in table[:-1]]
    pooled = table[-1].row()
    separated = pooled.pop("separated")
    return json.dumps({"separated": separated, "pieces": pieces, POOLED: pooled}, indent=2) + "\n"


def _screen(table: list[Scored], path: str | None) -> str:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    screen = Console(file=None if path in (None, "-") else io.StringIO())
    console = Console(file=screen.file, width=screen.width if screen.is_terminal else 1000)

    def grid(name: str, headings: Iterable[str]) -> Table:
        figures = (Column(heading, justify="right", no_wrap=True) for heading in headings)
        first = Column(name, overflow="fold")
        padding = 0, int(console.width >= 100), 0, 0
        return Table(
            first, *figures, box=box.SIMPLE_HEAD, show_edge=False, padding=padding, pad_edge=False
        )

    *pieces, pooled = table
    folders_needless = len({basename(piece.name) for piece in pieces}) == len(pieces)
    scores = grid("piece", (heading for heading, _ in _SCREEN_COLUMNS.values()))
    for piece in table if len(pieces) > 1 else pieces:
        row = piece.row()
        scores.add_row(
            Text(printable(basename(piece.name) if folders_needless else piece.name)),
            *("" if row[c] is None else f.format(row[c]) for c, (_, f) in _SCREEN_COLUMNS.items()),
            style="bold" if piece is pooled else None,
        )
    with console.capture() as captured:
        for piece in pieces:
            if piece.errors:
                links = grid("place", (column.replace("_", " ") for column in _ERROR_COLUMNS[2:]))
                for where, error in zip(piece.places, piece.errors, strict=True):
                    cells = where, *(error[column] for column in _ERROR_COLUMNS[2:])
                    links.add_row(*(Text(_plain(cell)) for cell in cells))
                console.print(Text(f"wrong links in {printable(piece.name)}", "bold"), links, "")
        console.print(scores)
        if pooled.counts.separated:
            note = _SEPARATED.format(pooled.counts.separated)
            ours = " ".join(sorted({piece.policy for piece in pieces if piece.counts.separated}))
            console.print(Text(f"{note.capitalize()} (policy {printable(ours)})."))
        if pooled.used_staves:
            console.print("The source's staves and stems counted as evidence (--use-staves).")
    return captured.get()


def _plain(cell: Cell) -> str:
    return "" if cell is None else f"{cell:g}" if isinstance(cell, float) else printable(str(cell))
