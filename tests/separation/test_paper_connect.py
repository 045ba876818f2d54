from itertools import pairwise, permutations
from operator import mul
from random import Random

import pytest

from contigtools.errors import InputError
from contigtools.separation.contigs import cut
from contigtools.separation.paper.blocks import blocks_of
from contigtools.separation.paper.candidates import candidates
from contigtools.separation.paper.connect import Chain, link, most_voices
from contigtools.separation.paper.features import FEATURES, Boundary
from contigtools.separation.paper.score import Scorer
from contigtools.separation.paper.weights import PUBLISHED
from tests.tools.textures import random_texture, texture_of

GA1 = PUBLISHED["ga1"]


def random_weights(random):
    """Some weights far outweigh the others, `crossed_voices` as often as any."""
    return tuple(random.random() ** 4 for _ in FEATURES)


def test_the_twenty_features_of_a_connection_worked_by_hand():
    upper = [(0, 1, 72), (1, 5, 76), (5, 7, 79), (7, 15, 69)]
    texture = texture_of(*upper, (0, 15, 60), (5, 15, 48))
    boundary = Boundary(*blocks_of(texture, cut(texture)))
    assert boundary.joined_notes((0, 1)) == [(2, 3), (1, 1)]
    # Of the two pairs one is held, at distance 0. The other's lengths are 0, 2 and then 1, 3.
    assert dict(zip(FEATURES, boundary.features((0, 1), most_voices=5))) == pytest.approx(
        {
            "increase": 1,
            "increase_one": 1,
            "increase_equal": 1,
            "decrease": 0,
            "decrease_one": 0,
            "decrease_equal": 0,
            "difference_nb_voices": 3 / 4,
            "maximal_voices": 3 / 5,
            "minimal_voices": 4 / 5,
            "maximal_sim_notes": 1 / 2,
            "crossed_voices": 0,
            "no_crossed_voices": 1,
            "extreme_pitch": 1 - 3 / 120,
            "avg_pitch_right": 1 - 2 / 120,
            "avg_pitch_left": 1 - 5 / 120,
            "avg_pitch": 1,
            "extreme_dur": 1 - 1 / 12,
            "avg_dur_right": 1,
            "avg_dur_left": 1,
            "avg_dur": 1 - 1 / 12,
        }
    )
    assert boundary.features((2, 1), most_voices=5)[10:12] == [1, 0]


def best_by_brute_force(boundary, weights, voices):
    tails, heads = boundary.left.tails, boundary.right.heads
    held = {(t.last, h.first) for t in tails for h in heads if t.last == h.first}
    return max(
        sum(map(mul, weights, boundary.features(columns, voices)))
        for columns in permutations(range(boundary.width), min(len(tails), len(heads)))
        if held <= set(boundary.joined_notes(columns))
    )


@pytest.mark.parametrize("seed", range(40))
def test_each_step_takes_the_best_of_all_connections_at_all_open_boundaries(seed):
    random = Random(seed)
    texture, weights = random_texture(random, voices=4, notes=7), random_weights(random)
    contigs = cut(texture)
    voices = most_voices(contigs)
    chain = Chain(blocks_of(texture, contigs))
    steps = chain.connect(Scorer(weights, voices))
    while chain.open:
        best = max(best_by_brute_force(b, weights, voices) for b in chain.open.values())
        _, boundary, columns = next(steps)
        assert sum(map(mul, weights, boundary.features(columns, voices))) == pytest.approx(best)


def test_a_hanging_voice_is_taken_up_again_after_its_rest():
    lines = [(0, 1, 72), (0, 1, 60), (0, 1, 48), (1, 2, 71), (1, 2, 50), (2, 3, 72), (2, 3, 62)]
    texture = texture_of(*lines, (2, 3, 48))
    assert link(texture, cut(texture), GA1).voices == [1, 2, 3, 1, 3, 1, 2, 3]


def test_weights_that_favour_crossing_cross():
    texture = texture_of((0, 1, 72), (0, 1, 60), (2, 3, 71), (2, 3, 62))
    weights = tuple(float(feature == "crossed_voices") for feature in FEATURES)
    assert link(texture, cut(texture), weights).voices == [1, 2, 2, 1]


@pytest.mark.parametrize(("seed", "voices"), [*((seed, 5) for seed in range(30)), (1, 40), (2, 40)])
@pytest.mark.parametrize("stop", [0, 0.5, 1])
def test_voices_never_overlap_themselves_and_are_as_few_as_possible(seed, voices, stop):
    random = Random(seed)
    texture = random_texture(random, voices, notes=10)
    contigs = cut(texture)
    linking = link(texture, contigs, random_weights(random), stop)
    assert len(linking.order) == int(stop * (len(contigs) - 1))
    for voice in set(linking.voices):
        notes = [note for note, its in enumerate(linking.voices) if its == voice]
        assert all(texture.ends[a] <= texture.onsets[b] for a, b in pairwise(notes))
    if stop == 1:
        assert set(linking.voices) == set(range(1, most_voices(contigs) + 1))


@pytest.mark.parametrize("seed", range(30))
def test_a_resumed_run_ends_as_a_whole_one(seed):
    random = Random(seed)
    texture, weights = random_texture(random, voices=5, notes=15), random_weights(random)
    contigs = cut(texture)
    linking = None
    for stop in 0, 0.3, 0.8, 1:
        linking = link(texture, contigs, weights, stop, linking)
        assert linking == link(texture, contigs, weights, stop)


def test_a_run_whose_voices_were_changed_is_not_resumed():
    texture = random_texture(Random(1), voices=3, notes=15)
    contigs = cut(texture)
    stopped = link(texture, contigs, GA1, 0.5)
    for changed in (
        stopped._replace(voices=[1] * len(stopped.voices)),
        stopped._replace(order=[*stopped.order, stopped.order[0]]),
        stopped._replace(order=[999]),
    ):
        with pytest.raises(InputError, match="cannot resume"):
            link(texture, contigs, GA1, 1, changed)


@pytest.mark.parametrize("seed", range(10))
def test_the_candidates_taken_are_the_links_that_are_made(seed):
    random = Random(seed)
    texture, weights = random_texture(random, voices=4, notes=12), random_weights(random)
    contigs = cut(texture)
    linking = link(texture, contigs, weights)
    listed = list(candidates(texture, contigs, weights, range(len(contigs)), top=3, taken=True))
    assert [c.boundary for c in listed if c.rank == 1] == linking.order
    for candidate in listed:
        assert candidate.score == pytest.approx(sum(map(mul, weights, candidate.features)))
        joined = all(linking.voices[a] == linking.voices[b] for a, b in candidate.notes)
        assert joined == (candidate.rank == 1)
