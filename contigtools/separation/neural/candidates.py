"""At each boundary, the connection that the neural policy makes and its nearest rivals."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator
from itertools import chain
from math import prod

import numpy as np

from contigtools.networks.layers import Ints
from contigtools.separation.contigs import Contig
from contigtools.separation.neural import confidence
from contigtools.separation.neural.boundaries import boundaries_of_links, closing_order
from contigtools.separation.neural.confidence import CONNECTION_FEATURES
from contigtools.separation.neural.features import Notes
from contigtools.separation.neural.voicing import Voicing, find_voices
from contigtools.separation.policy import Candidate, Guidance
from contigtools.separation.texture import Texture

BOUNDARIES_AT_ONCE = 50  # rating each alone is slow, and all at once could fill the memory

Links = dict[int, int]  # from each note after the boundary to the note before it
Ratings = dict[tuple[int, int], list[float]]  # the confidence and the features of each such link


def candidates(
    model_file: str | None,
    texture: Texture,
    contigs: list[Contig],
    guidance: Guidance,
    boundaries: Container[int],
    top: int,
    taken: bool,
) -> Iterator[Candidate]:
    """Rank 1 is the choice for the piece as a whole; a rival may score higher on the spot."""
    if len(contigs) < 2:
        return
    voicing = find_voices(model_file, Notes.of(texture), guidance)
    boundary_of = boundaries_of_links(texture, contigs, voicing.before)
    made: dict[int, Links] = {number: {} for number in range(1, len(contigs))}
    for note in np.flatnonzero(boundary_of).tolist():
        made[boundary_of[note]][note] = int(voicing.before[note])
    members: list[Ints] = [
        np.flatnonzero(voicing.voices == voice) for voice in np.unique(voicing.voices)
    ]
    order = (
        closing_order(voicing.confidences, boundary_of, len(contigs)).tolist()
        if taken
        else list(made)
    )

    def connections(number: int) -> list[Links]:
        rivals = _rivals(texture, members, made[number], contigs[number].start) if top > 1 else []
        return [made[number], *rivals]

    wanted = [(step, number) for step, number in enumerate(order, 1) if number in boundaries]
    for start in range(0, len(wanted), BOUNDARIES_AT_ONCE):
        some = wanted[start : start + BOUNDARIES_AT_ONCE]
        choices = [connections(number) for _, number in some]
        ratings = _rate_links(voicing, chain.from_iterable(choices))
        for choice, (step, number) in zip(choices, some, strict=True):
            contig = contigs[number]
            held = [(f[0], f[0]) for f in contig.fragments if texture.onsets[f[0]] < contig.start]
            chosen, *rivals = (_rate(links, ratings) for links in choice)
            best = [chosen, *sorted(rivals, reverse=True)][:top]
            for rank, (score, features, links) in enumerate(best, 1):
                joined = sorted(held + links, key=lambda pair: -texture.pitches[pair[1]])
                yield Candidate(number, step if taken else 0, rank, score, joined, features)


def _rivals(texture: Texture, members: list[Ints], made: Links, time: int) -> list[Links]:
    """Connections in which one note follows another voice instead, trading places if need be."""
    if not made:
        return []
    places = [(voice, np.searchsorted(voice, min(made))) for voice in members]
    lasts = [int(voice[place - 1]) for voice, place in places if place]
    free = [last for last in lasts if texture.ends[last] <= time]
    follower = {before: after for after, before in made.items()}
    rivals = []
    for after, before in made.items():
        for last in free:
            if last not in follower:
                rivals.append(made | {after: last})
            elif follower[last] > after:
                rivals.append(made | {after: last, follower[last]: before})
    return rivals


def _rate_links(voicing: Voicing, connections: Iterable[Links]) -> Ratings:
    pairs = sorted({pair for links in connections for pair in links.items()})
    after, before = np.array(pairs, int).reshape(-1, 2).T
    described = confidence.describe_links(voicing.scores, voicing.ranks, before, after)
    rated = confidence.probabilities(voicing.model.weights["confidence"], described)
    scores = np.where(voicing.before[after] == before, voicing.confidences[after], rated)
    evidence = confidence.weigh_links(voicing.scores, before, after)
    rows = np.stack(
        [scores, *(getattr(evidence, name) for name in CONNECTION_FEATURES)], 1
    ).tolist()
    return dict(zip(pairs, rows, strict=True))


def _rate(links: Links, ratings: Ratings) -> tuple[float, list[float], list[tuple[int, int]]]:
    rows = [[1.0] * (1 + len(CONNECTION_FEATURES)), *map(ratings.__getitem__, links.items())]
    score, *features = [prod(column) for column in zip(*rows, strict=True)]
    return score, features, [(before, after) for after, before in links.items()]
