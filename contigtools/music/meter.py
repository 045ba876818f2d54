"""Where a time lies: in which bar, how far into it, and at how many seconds."""

from bisect import bisect_right
from collections.abc import Callable, Iterable

from contigtools.errors import InputError
from contigtools.limits import MAX_BARS
from contigtools.music.piece import Barline, Piece, Sign
from contigtools.music.rhythm import Ratio, quarters_of, reduced

DEFAULT_TEMPO = 120.0


def bar_quarters(meter: str) -> Ratio:
    """The length of a full bar: "6/8" is (3, 1). The count may be a sum, as in "3+2/8"."""
    count, _, unit = meter.partition("/")
    numerator, denominator = quarters_of(unit)
    return reduced(sum(map(int, count.split("+"))) * numerator, denominator)


def beat_quarters(meter: str) -> Ratio:
    """The length of a beat: dotted in 6/8 or 6/4, the whole bar in 3/8, a quarter with no meter."""
    if not meter:
        return 1, 1
    count, _, unit = meter.partition("/")
    numerator, denominator = quarters_of(unit)
    is_compound = count in ("6", "9", "12", "18", "24") or (count == "3" and denominator > 1)
    return reduced(numerator * (3 if is_compound else 1), denominator)


class Meters:
    """The meter in force at any time."""

    def __init__(self, piece: Piece) -> None:
        signs = [sign for sign in piece.signs if sign.kind == "meter"]
        self._times = [sign.time for sign in signs]
        self._meters = ["", *(sign.text for sign in signs)]
        self._lengths = [0]
        for sign in signs:
            numerator, denominator = bar_quarters(sign.text)
            self._lengths.append(numerator * piece.ticks_per_quarter // denominator)

    def at(self, time: int) -> str:
        """Empty before the first meter."""
        return self._meters[bisect_right(self._times, time)]

    def bar_length(self, time: int) -> int:
        """In ticks; 0 before the first meter."""
        return self._lengths[bisect_right(self._times, time)]


class Bars:
    """The bars of a piece. A barline in mid-bar, such as a repeat sign, starts none.

    Bar `i` has the label `labels[i]` and starts at `starts[i]`. Its beats count from
    `origins[i]`, which is earlier for a pickup: where a full bar would have started.
    """

    def __init__(self, piece: Piece) -> None:
        meters = Meters(piece)
        numbers = {0: ""}
        for barline in piece.barlines:
            numbers[barline.time] = barline.number or numbers.get(barline.time, "")
        times = list(numbers)
        self.starts: list[int] = []
        self.origins: list[int] = []
        self.labels: list[str] = []
        count = 0
        for time, end in zip(times, [*times[1:], max(piece.length, times[-1])], strict=True):
            label, origin = numbers[time], time
            if time == 0 and len(times) > 1:
                origin = min(0, end - meters.bar_length(0))
                first = leading_number(numbers[end], 1 if origin else 2)
                count = max(first - 2, -1)
            elif time and not label:
                room = self.origins[-1] + meters.bar_length(self.starts[-1])
                if end <= room or time == end:
                    continue
            count = leading_number(label, count + 1)
            self.starts.append(time)
            self.origins.append(origin)
            self.labels.append(label or str(count))

    def index(self, time: int) -> int:
        return max(bisect_right(self.starts, time) - 1, 0)

    def locate(self, time: int) -> tuple[str, int]:
        """The bar's label, and the ticks since its barline."""
        index = self.index(time)
        return self.labels[index], time - self.origins[index]


def leading_number(label: str, default: int) -> int:
    digits = label[: len(label) - len(label.lstrip("0123456789"))]
    return int(digits[:18]) if digits else default


def beats(piece: Piece, onsets: Iterable[int]) -> list[int] | None:
    """Ticks since the barline for each onset; None if the piece has no barlines to count from."""
    if not any(barline.time < piece.length for barline in piece.barlines):
        return None
    bars = Bars(piece)
    starts, origins = bars.starts, bars.origins
    return [onset - origins[bisect_right(starts, onset) - 1] for onset in onsets]


def seconds(piece: Piece) -> Callable[[int], float]:
    """A function from ticks to seconds, by the piece's tempo signs."""
    times, elapsed, rates = [0], [0.0], [60 / DEFAULT_TEMPO / piece.ticks_per_quarter]
    for sign in piece.signs:
        if sign.kind == "tempo":
            elapsed.append(elapsed[-1] + (sign.time - times[-1]) * rates[-1])
            times.append(sign.time)
            rates.append(60 / float(sign.text) / piece.ticks_per_quarter)

    def at(time: int) -> float:
        index = max(bisect_right(times, time) - 1, 0)
        return elapsed[index] + (time - times[index]) * rates[index]

    return at


def add_bars(piece: Piece, pickup: int = 0) -> None:
    """Draw barlines by the meter signs. A short first meter that lasts one bar is a pickup."""
    changes = [sign for sign in piece.signs if sign.kind == "meter"]
    if not changes or changes[0].time:
        changes.insert(0, Sign(0, "meter", "4/4"))
        piece.signs.insert(0, changes[0])
    meters = Meters(piece)
    if len(changes) > 1 and changes[1].time == meters.bar_length(0) < meters.bar_length(
        changes[1].time
    ):
        piece.signs.remove(changes[1])
        piece.signs[piece.signs.index(changes[0])] = changes[1]._replace(time=0)
        del changes[0]
    starts: list[int] = []
    ends = [min(sign.time, piece.length) for sign in changes[1:]]
    for sign, end in zip(changes, [*ends, piece.length], strict=True):
        bars = range(sign.time or pickup, end, max(meters.bar_length(sign.time), 1))
        if len(starts) + len(bars) > MAX_BARS:
            raise InputError(f"the piece has more than {MAX_BARS:,} bars")
        starts += bars
    piece.barlines = [
        Barline(time, str(number), "" if time else "-") for number, time in enumerate(starts, 1)
    ]
