"""Finds the bars of a lone part that are written as one long rest."""

from bisect import bisect_left

from contigtools.notation.layout import Layout, Staff


def multi_bar_rests(layout: Layout, staff: Staff) -> dict[int, int]:
    """How many measures each lasts, by its first. Whatever the player must see ends one."""
    marked = sorted({sign.time for sign in layout.score.signs} | {d.time for d in staff.directions})
    runs: dict[int, int] = {}
    first = None
    for index, (measure, layers) in enumerate(zip(layout.measures, staff.measures, strict=True)):
        is_plain = not (measure.barline and measure.barline.style)
        at_start, within, until = (
            bisect_left(marked, time) for time in (measure.start, measure.start + 1, measure.end)
        )
        is_silent = not any(chord.heads or chord.fermata for layer in layers for chord in layer)
        if not is_silent or within < until or measure.origin != measure.start:
            first = None
        elif first is not None and is_plain and at_start == within:
            runs[first] = index + 1 - first
        else:
            first = index
    return runs
