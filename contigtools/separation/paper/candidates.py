"""The connections that `connect` chooses among, with their features and scores."""

from __future__ import annotations

from collections.abc import Container, Iterator
from itertools import islice

from contigtools.separation.contigs import Contig
from contigtools.separation.paper.connect import most_voices, resume
from contigtools.separation.paper.score import Scorer
from contigtools.separation.paper.weights import Weights
from contigtools.separation.policy import Candidate, Linking
from contigtools.separation.texture import Texture


def candidates(
    texture: Texture,
    contigs: list[Contig],
    weights: Weights,
    boundaries: Container[int],
    top: int,
    taken: bool = False,
    earlier: Linking | None = None,
) -> Iterator[Candidate]:
    """The `top` best at each of `boundaries` that `earlier` left open, in time order.

    With `taken`, they come in the order of closing instead, each as it stood at that moment.
    """
    chain, links = resume(texture, contigs, earlier)
    scorer = Scorer(weights, most_voices(contigs))
    if taken:
        made = enumerate(chain.connect(scorer), len(links.order) + 1)
        listed = ((step, number, boundary) for step, (number, boundary, _) in made)
    else:
        listed = ((0, number, boundary) for number, boundary in chain.open.items())
    for step, number, boundary in listed:
        if number in boundaries:
            for rank, (score, columns) in enumerate(islice(scorer.ranked(boundary), top), 1):
                features = boundary.features(columns, scorer.most_voices)
                yield Candidate(number, step, rank, score, boundary.joined_notes(columns), features)
