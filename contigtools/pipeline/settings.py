"""From the options that a user gives to the settings of a separation."""

from collections.abc import Iterable

from contigtools.pipeline.casting import load_players
from contigtools.pipeline.policies import load_policy
from contigtools.separation.settings import Settings


def load_settings(
    policy: str,
    *,
    stop: float,
    min_confidence: float,
    voices: int | None,
    double: bool,
    use_staves: bool,
    piano: bool,
    lines: bool,
    players: str | Iterable[str] | None,
    parts: Iterable[str] | None,
    merge: bool,
    mono: bool,
) -> Settings:
    return Settings(
        policy=load_policy(policy, piano=piano),
        stop=stop,
        min_confidence=min_confidence,
        voices=voices,
        double=double,
        use_staves=use_staves,
        parts=tuple(parts or ()),
        merge=merge or mono,
        lines=lines,
        players=load_players(players),
    )
