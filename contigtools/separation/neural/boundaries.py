"""Group links into connections between contigs, as the paper's policies make them."""

from typing import Any, NamedTuple

import numpy as np

from contigtools.networks.layers import Floats, Ints
from contigtools.separation.contigs import Contig, connection_count
from contigtools.separation.texture import Texture


class Closing(NamedTuple):
    order: Ints  # the boundaries that were closed
    steps: Ints  # for the link into each note, the step that made it; 0 if none had to
    is_made: Any


def close_boundaries(
    texture: Texture, contigs: list[Contig], before: Ints, confidences: Floats, stop: float
) -> Closing:
    """Close that share of them. `before` has the note that each follows, or -1."""
    boundaries = boundaries_of_links(texture, contigs, before)
    order = closing_order(confidences, boundaries, len(contigs))[: connection_count(contigs, stop)]
    step_of = np.zeros(len(contigs), int)
    step_of[order] = np.arange(1, len(order) + 1)
    steps = step_of[boundaries]
    return Closing(order, steps, (before >= 0) & ((boundaries == 0) | (steps > 0)))


def boundaries_of_links(texture: Texture, contigs: list[Contig], before: Ints) -> Ints:
    """For the link into each note, the boundary that opens the note's contig, from 1.

    It is 0 where there is no link, or where the link's first note sounds in that contig too.
    """
    starts = np.array([contig.start for contig in contigs])
    opening = np.searchsorted(starts, texture.onsets, "right") - 1
    crosses = (before >= 0) & (np.array(texture.ends)[before] <= starts[opening])
    return np.where(crosses, opening, 0)


def closing_order(confidences: Floats, boundaries: Ints, contig_count: int) -> Ints:
    """The boundaries, safest first: by the chance that all of their links are right."""
    risks = np.bincount(boundaries, -np.log(confidences + 1e-6), contig_count)
    return np.argsort(risks[1:], kind="stable") + 1
