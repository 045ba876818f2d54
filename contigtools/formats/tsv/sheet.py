"""Finds the header and the rows in a table as spreadsheets, pandas and R save it."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from contigtools.errors import InputError
from contigtools.formats.tsv.cells import REQUIRED
from contigtools.formats.tsv.names import roles_of
from contigtools.formats.tsv.quoting import Row, rows_of, split
from contigtools.music.text import decoded, encoded, in_utf8, marked_encoding, without_controls

_DELIMITERS = "\t;,|"
_LONGEST_HEADER = 2**16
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


def read_sheet(data: bytes, required: Sequence[str] = ()) -> tuple[list[str], list[Row], int]:
    """The column names, the rows with a cell for each, and the header's line number.

    The header has the `required` names; without any, it names onset, duration and pitch somehow.
    """
    text = decoded(b"".join(in_utf8([data], marked_encoding(data)))).removeprefix("\ufeff")
    lines = io.StringIO(text, newline="").readlines()
    start, delimiter, numeric = _find_header(lines, required)
    if lines[start].startswith("# "):  # NumPy's savetxt, whose rows may be delimited otherwise
        lines[start], first = lines[start][2:], "".join(lines[start + 1 : start + 2])
        used = next((mark for mark in (delimiter, *_DELIMITERS) if mark in first), " ")
        lines[start], delimiter = used.join(split(lines[start], delimiter)), used
    (_, header), *found = rows_of(lines, start, delimiter, numeric)
    rows = [row for row in found if any(row[1]) and not _is_comment(row[1])]
    if header[-1] == "pitch_bend":  # Basic Pitch lists the bends in as many cells as they need
        for _, cells in rows:
            cells[len(header) - 1 :] = [" ".join(cells[len(header) - 1 :])]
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


def _find_header(lines: list[str], required: Sequence[str]) -> tuple[int, str, list[int]]:
    """Its index, its delimiter, and the places of the columns that hold the notes.

    Spaces are tried last, since a title may mention the columns.
    """
    nearest = 0, list(required or REQUIRED)
    for delimiters in _DELIMITERS, " ":
        for index, line in enumerate(lines[:_MOST_TITLE_LINES]):
            for delimiter in delimiters:
                cells = split(line.removeprefix("# ")[:_LONGEST_HEADER], delimiter)
                names = [cell.strip().strip('"').strip().lower() for cell in cells]
                found = required or roles_of(names)[:3]
                pairs = zip(required or REQUIRED, found, strict=True)
                missing = [role for role, name in pairs if not name or name not in names]
                if not missing:
                    return index, delimiter, list(map(names.index, found))
                if len(missing) < len(nearest[1]):
                    nearest = index, missing
    raise InputError(f"the header has no column named {' or '.join(nearest[1])}", nearest[0] + 1)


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
