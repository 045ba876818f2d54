"""A small line chart as SVG."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from html import escape
from math import ceil, floor, log10
from typing import NamedTuple

from contigtools.music.text import printable
from contigtools.notation.palette import voice_color
from contigtools.pictures.svg import FONT

Point = tuple[float, float]

_WIDTH, _HEIGHT = 320, 270  # of one panel
_LEFT, _RIGHT, _TOP, _BOTTOM = 52, 16, 28, 42
_DASHES = ("none", "7 3", "2 3", "8 3 2 3")  # lines differ without colour too


class Chart(NamedTuple):
    title: str
    x_label: str
    y_label: str
    lines: Mapping[str, Sequence[Point]]
    x_range: tuple[float, float] | None = None  # by default, that of the points
    y_range: tuple[float, float] | None = None
    dots: bool = False


def draw(charts: Sequence[Chart]) -> str:
    """The charts side by side, as a whole file."""
    width = _WIDTH * len(charts)
    shapes = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{_HEIGHT}"'
        f' viewBox="0 0 {width} {_HEIGHT}" {FONT}>',
        f'<rect width="{width}" height="{_HEIGHT}" fill="#fff"/>',
    ]
    for position, chart in enumerate(charts):
        shapes += [f'<g transform="translate({position * _WIDTH})">', *_panel(chart), "</g>"]
    return "\n".join([*shapes, "</svg>", ""])


def _panel(chart: Chart) -> Iterator[str]:
    points = [point for line in chart.lines.values() for point in line]
    x_ticks = _ticks(chart.x_range or [x for x, _ in points])
    y_ticks = _ticks(chart.y_range or [y for _, y in points])
    right, bottom = _WIDTH - _RIGHT, _HEIGHT - _BOTTOM

    def across(x: float) -> float:
        return round(_LEFT + (x - x_ticks[0]) / (x_ticks[-1] - x_ticks[0]) * (right - _LEFT), 1)

    def down(y: float) -> float:
        return round(bottom - (y - y_ticks[0]) / (y_ticks[-1] - y_ticks[0]) * (bottom - _TOP), 1)

    for tick in x_ticks:
        yield f'<path d="M{across(tick)} {_TOP}V{bottom}" stroke="#e4e6ea"/>'
        yield _text(across(tick), bottom + 15, f"{tick:g}", "middle")
    for tick in y_ticks:
        yield f'<path d="M{_LEFT} {down(tick)}H{right}" stroke="#e4e6ea"/>'
        yield _text(_LEFT - 6, down(tick) + 4, f"{tick:g}", "end")
    yield f'<path d="M{_LEFT} {_TOP}V{bottom}H{right}" stroke="#555" fill="none"/>'
    yield _text((_LEFT + right) / 2, 17, chart.title, "middle", ' font-weight="bold"')
    yield _text((_LEFT + right) / 2, _HEIGHT - 9, chart.x_label, "middle")
    yield _text(-(_TOP + bottom) / 2, 16, chart.y_label, "middle", ' transform="rotate(-90)"')

    for number, (name, line) in enumerate(chart.lines.items()):
        color = voice_color(number + 1)
        dashes = _DASHES[number % len(_DASHES)]
        look = f'fill="none" stroke="{color}" stroke-width="1.8" stroke-dasharray="{dashes}"'
        places = [(across(x), down(y)) for x, y in line]
        corners = " ".join(f"{x},{y}" for x, y in places)
        yield f'<polyline points="{corners}" {look}/>'
        for x, y in places if chart.dots else ():
            yield f'<circle cx="{x}" cy="{y}" r="2.5" fill="{color}"/>'
        key = _TOP + 12 + 14 * number
        yield f'<path d="M{_LEFT + 8} {key}h24" {look}/>'
        yield _text(_LEFT + 37, key + 4, name, "start")


def _ticks(values: Sequence[float]) -> list[float]:
    """Round numbers, at most seven steps apart from end to end, that enclose the values."""
    low, high = min(values, default=0), max(values, default=1)
    high = high if high > low else low + 1
    unit = 10.0 ** floor(log10((high - low) / 5))
    step = next(size * unit for size in (1, 2, 5, 10) if (high - low) / (size * unit) < 5.01)
    return [step * n for n in range(floor(low / step + 1e-9), ceil(high / step - 1e-9) + 1)]


def _text(x: float, y: float, text: str, anchor: str, more: str = "") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}"{more}>{escape(printable(text))}</text>'
