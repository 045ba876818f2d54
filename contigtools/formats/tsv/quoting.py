"""Cuts lines into cells, in such a way that a stray quotation mark never swallows a row."""

import csv
import re
from collections.abc import Iterator, Sequence

Row = tuple[int, list[str]]  # line number and cells

_MOST_LINES_IN_A_ROW = 100
_NUMBER = re.compile(r'[\s"]*[-+.,/0-9eE ]*[\s"]*')


def split(line: str, delimiter: str) -> list[str]:
    """With quotation marks as they stand."""
    return line.split(None if delimiter == " " else delimiter)


def rows_of(lines: list[str], start: int, delimiter: str, numeric: Sequence[int]) -> Iterator[Row]:
    """Marks quote a cell if they pair up, and join no two lines that each hold a note.

    A line holds a note if it has numbers at the `numeric` places.
    """

    def holds_a_note(line: str) -> bool:
        cells = split(line, delimiter)
        numbers = [cells[at] for at in numeric if at < len(cells) and _NUMBER.fullmatch(cells[at])]
        return len(numbers) == len(numeric) and any(map(str.strip, numbers))

    def lines_of_one_row(first: int) -> Iterator[str]:
        yield lines[first]
        notes = int(holds_a_note(lines[first]))
        for line in lines[first + 1 : first + _MOST_LINES_IN_A_ROW]:
            if (notes := notes + holds_a_note(line)) > 1:
                return
            yield line

    at = start
    while at < len(lines):
        cells, taken = split(lines[at], delimiter), 1
        if '"' in lines[at]:
            reader = csv.reader(
                lines_of_one_row(at), delimiter=delimiter, skipinitialspace=True, strict=True
            )
            try:
                cells, taken = next(reader), reader.line_num
            except csv.Error:
                cells = list(map(_unquoted, cells))
        yield at + 1, [cell.strip().lstrip("\ufeff") for cell in cells]
        at += taken


def _unquoted(cell: str) -> str:
    quoted = re.fullmatch(r'\s*"([^"]*)"\s*', cell)
    return quoted[1] if quoted else cell
