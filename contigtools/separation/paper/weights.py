"""Weights of the features: the three sets of the paper's Table 1."""

from __future__ import annotations

from contigtools.separation.paper.features import FEATURES

Weights = tuple[float, ...]  # in the order of FEATURES


def weights_of(**given: float) -> Weights:
    return tuple(given.get(feature, 0.0) for feature in FEATURES)


PUBLISHED = {
    "ga1": weights_of(
        increase=0.004,
        increase_one=0.004,
        increase_equal=0.137,
        decrease=0.013,
        decrease_one=0.019,
        decrease_equal=0.112,
        difference_nb_voices=0.009,
        maximal_voices=0.026,
        minimal_voices=0.007,
        maximal_sim_notes=0.007,
        crossed_voices=0.009,
        no_crossed_voices=0.248,
        extreme_pitch=0.090,
        avg_pitch_right=0.117,
        avg_pitch_left=0.023,
        avg_pitch=0.041,
        extreme_dur=0.007,
        avg_dur_right=0.048,
        avg_dur_left=0.006,
        avg_dur=0.073,
    ),
    "simcw": weights_of(maximal_voices=0.5, no_crossed_voices=0.25, extreme_pitch=0.25),
    "simims": weights_of(
        increase_equal=0.25, minimal_voices=0.25, no_crossed_voices=0.25, extreme_pitch=0.25
    ),
}
