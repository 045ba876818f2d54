"""A rising function through known points: score time to played time, time to the page."""

from bisect import bisect_right
from collections.abc import Callable, Iterable


def through(points: Iterable[tuple[float, float]]) -> Callable[[float], float]:
    """Joins the points by straight lines, and goes on beyond them at their mean slope.

    A point that does not lie above and to the right of those before it is passed over.
    """
    xs: list[float] = []
    ys: list[float] = []
    for x, y in sorted(points):
        if not xs or (x > xs[-1] and y > ys[-1]):
            xs.append(x)
            ys.append(y)
    mean_slope = (ys[-1] - ys[0]) / (xs[-1] - xs[0]) if len(xs) > 1 else 1.0

    def at(x: float) -> float:
        after = bisect_right(xs, x)
        before = max(after - 1, 0)
        inside = 0 < after < len(xs)
        slope = (ys[after] - ys[before]) / (xs[after] - xs[before]) if inside else mean_slope
        return ys[before] + (x - xs[before]) * slope

    return at
