"""The network that says of each chord where it stands in the bar, and of each note where it ends.

Each stage mixes a chord with its neighbours, by count and by time, and then attends locally.
"""

from __future__ import annotations

from itertools import accumulate, pairwise
from typing import NamedTuple

from contigtools.networks.layers import (
    ABSENT,
    Array,
    Operations,
    Shapes,
    Weights,
    attend_in_layers,
    capped,
    count_layers,
    feed_forward,
    layer_shapes,
)
from contigtools.timing.tracker import features
from contigtools.timing.tracker.features import Described
from contigtools.timing.tracker.vocabulary import BAR_SECONDS, METERS, PHASES, RATIOS, REACH, STEPS

NAME = "timing"
HEADS = 4
NARROW = 24
TABLES = ("endings", "reaches")


class ChordAnswers(NamedTuple):
    """A row a chord: logits over the classes in `vocabulary`, or the true class."""

    step: Array
    ratio: Array
    meter: Array
    bar_phase: Array
    beat_phase: Array
    bar_seconds: Array


class NoteAnswers(NamedTuple):
    """A row a note: logits, or the true class."""

    end: Array  # which following chord is the first not to start before its end; or none in reach
    rest: Array  # whether it ends before that chord
    ornament: Array  # whether it has no written length


SIZES = ChordAnswers(len(STEPS), len(RATIOS), len(METERS), PHASES, PHASES, len(BAR_SECONDS))


def shapes(width: int, stages: int) -> Shapes:
    """The name and shape of every weight."""
    stage = layer_shapes(width, 1)
    for side, offsets in ("near", features.NEAR), ("far", features.FAR):
        stage[f"{side}.narrow"] = width, NARROW
        stage[f"{side}.expand"] = NARROW * len(offsets) + width, width
        stage[f"{side}.contract"] = width, width
    return {
        "distances": (features.DISTANCES, 1, HEADS),
        "likenesses": (1, features.LIKENESSES, HEADS),
        "chords_in": (features.CHORD_FEATURES, 2 * width),
        "chords_out": (2 * width, width),
        **{f"{n}/{name}": shape for n in range(stages) for name, shape in stage.items()},
        "chord_heads": (width, sum(SIZES)),
        "notes_in": (features.NOTE_FEATURES + width, width),
        "note_heads": (width, NARROW + 3),
        "end_at": (width, NARROW),
        "endings": (features.ENDING_CODES, NARROW),
        "reaches": (REACH, NARROW),
        "end_out": (NARROW,),
    }


def forward(
    ops: Operations, weights: Weights, inputs: Described
) -> tuple[ChordAnswers, NoteAnswers]:
    biases = capped(weights["distances"] + weights["likenesses"]).reshape(-1, HEADS)
    bias = ops.columns(ops.join([biases[:1] * 0 + ABSENT, biases], 0).T, inputs.window)
    state = feed_forward(ops, inputs.chords, weights["chords_in"], weights["chords_out"])
    for number in range(count_layers(weights)):
        prefix = f"{number}/"
        stage = {n.removeprefix(prefix): w for n, w in weights.items() if n.startswith(prefix)}
        for side, rows in ("near", inputs.near), ("far", inputs.far):
            others = ops.rows(state @ stage[f"{side}.narrow"], rows).reshape(len(state), -1)
            mixed = ops.join([others, state], 1)
            expand, contract = stage[f"{side}.expand"], stage[f"{side}.contract"]
            state = state + ops.drop_out(feed_forward(ops, mixed, expand, contract))
        state = attend_in_layers(ops, stage, state, bias)
    logits = state @ weights["chord_heads"]
    chords = ChordAnswers(*(logits[:, a:b] for a, b in pairwise([0, *accumulate(SIZES)])))
    return chords, _notes(ops, weights, inputs, state)


def _notes(ops: Operations, weights: Weights, inputs: Described, state: Array) -> NoteAnswers:
    notes = ops.join([inputs.notes, ops.rows(state, inputs.ahead[:, 0])], 1)
    heads = feed_forward(ops, notes, weights["notes_in"], weights["note_heads"])
    pairs = ops.rows(state @ weights["end_at"], inputs.ahead[:, 1:])
    pairs = ops.add(pairs, ops.rows(weights["endings"], inputs.endings))
    pairs = ops.add(ops.add(pairs, heads[:, None, 3:]), weights["reaches"])
    ends = (ops.relu(pairs).reshape(-1, NARROW) @ weights["end_out"]).reshape(-1, REACH)
    return NoteAnswers(ops.join([ends, heads[:, :1]], 1), heads[:, 1], heads[:, 2])
