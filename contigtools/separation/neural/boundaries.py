"""Group a voicing's links into connections between contigs, as the paper's policies make them."""

from __future__ import annotations

import numpy as np

from contigtools.networks.layers import Ints
from contigtools.separation.contigs import Contig
from contigtools.separation.neural.voicing import Voicing
from contigtools.separation.texture import Texture


def boundaries_of_links(texture: Texture, contigs: list[Contig], before: Ints) -> Ints:
    """For the link into each note, the boundary that opens the note's contig, from 1.

    It is 0 where there is no link, or where the link's first note sounds in that contig too.
    """
    starts = np.array([contig.start for contig in contigs])
    opening = np.searchsorted(starts, texture.onsets, "right") - 1
    crosses = (before >= 0) & (np.array(texture.ends)[before] <= starts[opening])
    return np.where(crosses, opening, 0)


def closing_order(voicing: Voicing, boundaries: Ints, contig_count: int) -> Ints:
    """The boundaries, safest first: by the chance that all of their links are right."""
    risks = np.bincount(boundaries, -np.log(voicing.confidences + 1e-6), contig_count)
    return np.argsort(risks[1:], kind="stable") + 1
