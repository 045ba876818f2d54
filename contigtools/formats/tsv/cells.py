"""Columns of text as numbers, for the table and for TSV. Each distinct cell is parsed once."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from math import isfinite
from typing import TypeVar

from contigtools.errors import InputError
from contigtools.limits import MAX_NOTES, MAX_QUARTERS
from contigtools.music.hands import HAND_PINS, pin_text
from contigtools.music.piece import Piece

Value = TypeVar("Value")
Key = TypeVar("Key", bound=Hashable)

REQUIRED = ("onset", "duration", "pitch")
BLANKS = frozenset(("", ".", "-", "na", "n/a", "nan", "none", "null", "<na>", "#n/a"))


class _Results(dict[Key, Value]):
    """Twice as fast as `functools.cache` where a few keys recur."""

    def __init__(self, function: Callable[[Key], Value]) -> None:
        self._function = function

    def __missing__(self, key: Key) -> Value:
        value = self[key] = self._function(key)
        return value


def mapped(function: Callable[[Key], Value], keys: Iterable[Key]) -> list[Value]:
    return list(map(_Results(function).__getitem__, keys))


class Columns:
    """The cells of one piece, by column name."""

    def __init__(self, cells: dict[str, Sequence[str]], lines: Sequence[int]) -> None:
        if len(lines) > MAX_NOTES:
            raise InputError(f"more than {MAX_NOTES:,} notes", lines[MAX_NOTES])
        self.cells = cells
        self.lines = lines

    def refusal(self, name: str, cell: str, expected: str) -> InputError:
        line = self.lines[self.cells[name].index(cell)]
        return InputError(f"{name} is {cell[:40]!r}; it must be {expected}", line)

    def parse(self, name: str, function: Callable[[str], Value], expected: str) -> list[Value]:
        """The column's values; `function` raises ValueError. A missing column is read as dots."""

        def checked(cell: str) -> Value:
            try:
                return function(cell)
            except (ValueError, ArithmeticError):
                raise self.refusal(name, cell, expected) from None

        if name not in self.cells:
            return [function(".")] * len(self.lines)
        return mapped(checked, self.cells[name])

    def counts(self, name: str, low: int = 0, high: int = MAX_NOTES) -> list[int]:
        """Whole numbers, with 0 for a blank."""
        if name not in self.cells:
            return [0] * len(self.lines)
        return [number or 0 for number in self.optional(name, low, high)]

    def wholes(self, name: str, low: int, high: int) -> list[int]:
        expected = f"a whole number from {low:,} to {high:,}"
        return self.parse(name, lambda cell: whole_number(cell, low, high), expected)

    def optional(self, name: str, low: int, high: int) -> list[int | None]:
        """Whole numbers, with None for a blank."""
        return self.parse(
            name,
            lambda cell: None if cell.lower() in BLANKS else whole_number(cell, low, high),
            f"empty or a whole number from {low} to {high:,}",
        )

    def first_gap(self, numbers: list[int]) -> int:
        """The line of the first 0 in a column that is partly filled; otherwise 0."""
        return self.lines[numbers.index(0)] if any(numbers) and not all(numbers) else 0

    def pins(self) -> list[int]:
        return self.parse("pin", _pin, f"empty, R, L or a whole number from 0 to {MAX_NOTES:,}")

    def pitches(self, name: str = "pitch") -> list[int]:
        expected = "a MIDI number from 0 to 127 (60 is middle C)"
        return self.parse(name, lambda cell: whole_number(cell, 0, 127), expected)

    def confidences(self) -> list[float | None]:
        return self.parse("confidence", _confidence, "empty or a number from 0 to 1")

    def seconds(self, name: str) -> list[float] | None:
        """None unless the column is there, with a number in every row."""
        try:
            times = [float(cell.replace(",", ".")) for cell in self.cells.get(name, ())]
        except ValueError:
            return None
        return times if times and all(map(isfinite, times)) else None


def whole_number(cell: str, low: int, high: int) -> int:
    """Spreadsheets and pandas may write 60 as 60.0 or 60,00."""
    number = float(cell.replace(",", "."))
    if not (number.is_integer() and low <= number <= high):
        raise ValueError(cell)
    return int(number)


def _pin(cell: str) -> int:
    if cell.lower() in BLANKS:
        return 0
    return HAND_PINS.get(cell.upper()) or whole_number(cell, 0, MAX_NOTES)


def _confidence(cell: str) -> float | None:
    if cell.lower() in BLANKS:
        return None
    number = float(cell.replace(",", ".").removesuffix("%")) / (100 if "%" in cell else 1)
    if not 0 <= number <= 1:
        raise ValueError(cell)
    return round(number, 4)


def count_cells(numbers: Sequence[float | None], blank: str) -> list[str]:
    if not any(numbers):
        return [blank] * len(numbers)
    return mapped(lambda number: str(number) if number else blank, numbers)


def pin_cells(pins: Iterable[int], blank: str) -> list[str]:
    return mapped(lambda pin: pin_text(pin) if pin else blank, pins)


def confidence_cells(confidences: Iterable[float | None], blank: str) -> list[str]:
    return mapped(lambda value: blank if value is None else f"{value:.4f}", confidences)


def fit_length(piece: Piece, lines: Sequence[int]) -> None:
    """Make the piece as long as its notes at least."""
    ends = [note.onset + note.duration for note in piece.notes]
    piece.length = max([piece.length, *ends, *(n.onset + n.duration for n in piece.drums)])
    if piece.length > MAX_QUARTERS * piece.ticks_per_quarter:
        line = lines[ends.index(piece.length)] if piece.length in ends else None
        raise InputError(f"longer than {MAX_QUARTERS:,} quarter notes", line)
