"""Keeps each instrument in one part through all movements, silent where it does not play."""

from __future__ import annotations

from contigtools.errors import InputError
from contigtools.formats.mei.definitions import StaffSet, StaffState
from contigtools.formats.mei.events import Seat
from contigtools.limits import MAX_BARS, MAX_NOTES, MAX_SPINES
from contigtools.music.written.parts import WrittenBar, WrittenPart, staves_of


class Seating:
    def __init__(self) -> None:
        self.parts: list[WrittenPart] = []
        self._rows: list[WrittenBar] = []  # one part's bar for each bar of the piece
        self._first_row = 0  # of this movement
        self._seats: dict[StaffState, list[Seat]] = {}  # in this movement, by first staff
        self._numbers: list[str] = []  # the @n of each part's first staff, when it last played
        self._size = 0

    def next_movement(self) -> None:
        self._first_row, self._seats = len(self._rows), {}

    def add(self, staff_set: StaffSet, bar: WrittenBar, index: int) -> list[Seat]:
        """Give an instrument its bar, the `index`th of the movement; return its staves' seats."""
        first, row = staff_set.staves[0], self._first_row + index
        if first not in self._seats:
            part = self._part_for(staff_set)
            self._seats[first] = [Seat(part, staff.staff) for staff in part.staves]
        if row == len(self._rows):
            self._rows.append(bar)
        bars = self._seats[first][0].part.bars
        self.count(row - len(bars) + len(staff_set.staves))
        bars += [WrittenBar(other.number, other.meter) for other in self._rows[len(bars) : row]]
        bars.append(bar)
        return self._seats[first]

    def count(self, items: int) -> None:
        self._size += items
        if self._size > MAX_NOTES or len(self._rows) > MAX_BARS or len(self.parts) > MAX_SPINES:
            raise InputError(
                f"more than {MAX_NOTES:,} notes and rests, {MAX_BARS:,} bars or {MAX_SPINES} parts"
            )

    def _part_for(self, staff_set: StaffSet) -> WrittenPart:
        """A free part with the same name, or the same number where one of the two has no name."""
        name, number = staff_set.player.name, staff_set.staves[0].name
        taken = {id(seats[0].part) for seats in self._seats.values()}
        for at, part in enumerate(self.parts):
            known = part.staves[0].name
            same = known == name if known and name else self._numbers[at] == number
            if same and id(part) not in taken and len(part.staves) == len(staff_set.staves):
                self._numbers[at] = number
                return part
        transpositions = [staff.transposition for staff in staff_set.staves]
        self.parts.append(WrittenPart(staves_of(staff_set.player, transpositions)))
        self._numbers.append(number)
        return self.parts[-1]
