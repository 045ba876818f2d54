"""Whole voices for a piece that came with a separation, by the settings that it records."""

from dataclasses import replace

from contigtools.music.piece import Piece
from contigtools.music.voices import Separation
from contigtools.pipeline.policies import load_policy
from contigtools.separation.paper.weights import PUBLISHED
from contigtools.separation.policy import DEFAULT_POLICY, Policy
from contigtools.separation.separating import separate
from contigtools.separation.settings import Settings


def mend(piece: Piece, recorded: Separation, policy: Policy | None = None) -> Separation:
    """Voices are corrected by the pins, and streams or contigs connected.

    A policy that is a file is used only if it is given: a table may name any file.
    """
    if not policy:
        name = recorded.policy if recorded.policy.lower() in PUBLISHED else DEFAULT_POLICY
        policy = load_policy(name, piano=any(recorded.hands))
    settings = Settings(policy, use_staves=recorded.used_staves and policy.heeds("--use-staves"))
    return separate(replace(piece, recorded=recorded), settings).separation
