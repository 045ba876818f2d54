"""At each boundary, the connection that the neural policy makes and its nearest rivals."""

from __future__ import annotations

from collections.abc import Container, Iterator

import numpy as np

from contigtools.contigs import Contig
from contigtools.policies.candidate import Candidate
from contigtools.policies.neural import confidence
from contigtools.policies.neural.boundaries import boundaries_of_links, closing_order
from contigtools.policies.neural.features import Ints, Notes
from contigtools.policies.neural.model import Model, load_model
from contigtools.policies.neural.voicing import Voicing, find_voices
from contigtools.texture import Guidance, Texture

# Each is a product over the connection's links, and so is the score, of their confidences.
FEATURES = ("as_successor", "as_predecessor", "same_rank")

Links = dict[int, int]  # from each note after the boundary to the note before it


def candidates(
    texture: Texture,
    contigs: list[Contig],
    guidance: Guidance,
    model_file: str | None,
    boundaries: Container[int],
    top: int,
    taken: bool,
) -> Iterator[Candidate]:
    """Rank 1 is the choice for the piece as a whole; a rival may score higher on the spot."""
    if len(contigs) < 2:
        return
    model = load_model(model_file, bool(texture.played))
    voicing = find_voices(model, Notes.of(texture), guidance)
    boundary_of = boundaries_of_links(texture, contigs, voicing.before)
    made: dict[int, Links] = {number: {} for number in range(1, len(contigs))}
    for note in np.flatnonzero(boundary_of).tolist():
        made[boundary_of[note]][note] = int(voicing.before[note])
    members: list[Ints] = [
        np.flatnonzero(voicing.voices == voice) for voice in np.unique(voicing.voices)
    ]
    order = closing_order(voicing, boundary_of, len(contigs)).tolist() if taken else list(made)
    for step, number in enumerate(order, 1):
        if number not in boundaries:
            continue
        contig = contigs[number]
        held = [(f[0], f[0]) for f in contig.fragments if texture.onsets[f[0]] < contig.start]
        chosen = _rate(model, voicing, made[number])
        rivals = _rivals(texture, members, made[number], contig.start) if top > 1 else []
        rated = sorted((_rate(model, voicing, links) for links in rivals), reverse=True)
        for rank, (score, features, links) in enumerate([chosen, *rated][:top], 1):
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


def _rate(
    model: Model, voicing: Voicing, links: Links
) -> tuple[float, list[float], list[tuple[int, int]]]:
    after, before = np.array(list(links), int), np.array(list(links.values()), int)
    described = confidence.describe_links(voicing.scores, voicing.ranks, before, after)
    rated = confidence.probabilities(model.weights["confidence"], described)
    score = np.where(voicing.before[after] == before, voicing.confidences[after], rated).prod()
    evidence = confidence.weigh_links(voicing.scores, before, after)
    features = [float(getattr(evidence, name).prod()) for name in FEATURES]
    return float(score), features, [(before, after) for after, before in links.items()]
