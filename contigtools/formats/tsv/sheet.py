"""Finds the header and the rows in a table as spreadsheets, pandas and R save it."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from contigtools.errors import InputError
from contigtools.formats.tsv.cells import REQUIRED
from contigtools.music.text import decoded, encoded, in_utf8, marked_encoding, without_controls

Row = tuple[int, list[str]]  # line number and cells

_MOST_TITLE_LINES = 100
_FORMULA = re.compile(r"'*(?![+-]?[0-9.]*(?:[eE][+-]?[0-9]+)?$)\s*[=+@-]")
_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2}(?:([., '\u00a0\u202f])[0-9]{3})+")


def tsv_bytes(rows: Iterable[Sequence[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
    return encoded(text.getvalue())


def as_text(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from taking the cell for a formula."""
    cell = cell if cell.isprintable() else without_controls(cell.replace("\r\n", "\n"))
    return "'" + cell if _FORMULA.match(cell) else cell


def from_text(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def read_sheet(data: bytes, required: Sequence[str] = REQUIRED) -> tuple[list[str], list[Row], int]:
    """The column names, the rows with a cell for each, and the header's line number."""
    text = decoded(b"".join(in_utf8([data], marked_encoding(data)))).removeprefix("\ufeff")
    lines = io.StringIO(text, newline="").readlines()
    start, delimiter = _find_header(lines, required)
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
    rows: list[Row] = []
    try:
        header = [cell.strip() for cell in next(reader)]
        for cells in reader:
            cells = [cell.strip().lstrip("\ufeff") for cell in cells]
            if any(cells) and not _is_comment(cells):
                rows.append((start + reader.line_num, cells))
    except csv.Error as error:
        raise InputError(f"badly quoted cell: {error}", start + reader.line_num) from None
    if delimiter != "," and _has_row_numbers(header, rows, lines):
        header.insert(0, "")
    for line, cells in rows:
        if any(cells[len(header) :]):
            hint = "; put numbers with a decimal comma in quotes" * (delimiter == ",")
            raise InputError(f"{len(cells)} cells under a header of {len(header)}{hint}", line)
        cells[len(header) :] = []
        cells += [""] * (len(header) - len(cells))
    return header, rows, start + 1


def _has_row_numbers(header: list[str], rows: list[Row], lines: list[str]) -> bool:
    """R's write.table starts each row with its number, and gives that column no header cell."""
    if not rows or any(len(row) != len(header) + 1 or not row[0].isdecimal() for _, row in rows):
        return False
    numbers = [row[0] for _, row in rows]
    line, first = rows[0]
    if len(set(numbers)) < len(rows) or "0" in numbers:
        return False
    if lines[line - 1].startswith('"') and lines[line - 1].count('"') < 2 * len(header):
        return True  # R quotes them, and no other number
    if numbers != [str(number) for number in range(1, len(rows) + 1)]:
        return False
    if not any(row[-1] for _, row in rows):
        cause = f"{len(first)} cells under a header of {len(header)}: is the first a row number?"
        raise InputError(f"{cause} Name it in the header, or remove the empty last cells", line)
    return True


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith("#") and not any(cells[1:])


def _find_header(lines: list[str], required: Sequence[str]) -> tuple[int, str]:
    """Its index and delimiter. Spaces are tried last, since a title may mention the columns."""
    nearest: tuple[int, set[str]] = 0, set()
    for delimiters in "\t;,|", " ":
        for index, line in enumerate(lines[:_MOST_TITLE_LINES]):
            for delimiter in delimiters:
                names = {cell.strip().strip('"').strip().lower() for cell in line.split(delimiter)}
                found = names.intersection(required)
                if len(found) == len(required):
                    return index, delimiter
                if len(found) > len(nearest[1]):
                    nearest = index, found
    missing = " or ".join(name for name in required if name not in nearest[1])
    raise InputError(f"the header has no column named {missing}", nearest[0] + 1)


def with_decimal_points(
    columns: dict[str, Sequence[str]], lines: Sequence[int]
) -> dict[str, list[str]]:
    """The numbers with points for decimal commas, and without thousands separators."""
    first_lines: dict[str, int] = {}
    for cells in columns.values():
        first_lines |= dict(zip(reversed(cells), reversed(lines), strict=True))
    marks: dict[str, str] = {}  # each decimal mark in use, with a number that shows it
    doubtful = []
    for cell in sorted(first_lines, key=first_lines.__getitem__):
        mark = cell[max(cell.rfind("."), cell.rfind(","))] if "." in cell or "," in cell else ""
        if mark and _THOUSANDS.fullmatch(cell):
            doubtful.append(cell)
        elif mark:
            marks.setdefault(mark, cell)
    if len(marks) > 1:
        cause = f"{marks['.'][:20]!r} has a decimal point and {marks[','][:20]!r} a decimal comma"
        raise InputError(
            f"{cause}; use one of them", max(map(first_lines.__getitem__, marks.values()))
        )
    for cell in doubtful if not marks else ():
        # Beside whole numbers with no decimals, 1.200 is not how 1.2 would be printed.
        if "," in cell or (cell.endswith("0") and any(map(str.isdecimal, first_lines))):
            cause = f"{cell!r} may have a decimal mark or a thousands separator"
            hint = "save numbers with decimal points and no separators"
            raise InputError(f"{cause}; {hint}", first_lines[cell])
    mark = next(iter(marks), ".")

    def plain(cell: str) -> str:
        whole, found, decimals = cell.partition(mark)
        if grouped := _THOUSANDS.fullmatch(whole):
            whole = whole.replace(grouped[1], "")
        return whole + "." * bool(found) + decimals

    plain_cells = {cell: plain(cell) for cell in first_lines}
    return {name: [plain_cells[cell] for cell in cells] for name, cells in columns.items()}
