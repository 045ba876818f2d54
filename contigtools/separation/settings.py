"""How a piece is to be separated."""

from __future__ import annotations

from dataclasses import dataclass

from contigtools.errors import InputError
from contigtools.limits import MAX_SIMULTANEOUS_NOTES
from contigtools.music.players import Performer
from contigtools.separation.policy import DEFAULT_POLICY, Policy


@dataclass(frozen=True, slots=True)
class Settings:
    """The options of `connect`. Those that no piece could be separated with are refused."""

    policy: Policy
    stop: float = 1.0
    min_confidence: float = 0.0
    voices: int | None = None  # of each group
    double: bool = False
    use_staves: bool = False
    parts: tuple[str, ...] = ()
    merge: bool = False
    lines: bool = False
    players: tuple[Performer, ...] = ()  # from the top

    def __post_init__(self) -> None:
        for option, share in (("--stop", self.stop), ("--min-confidence", self.min_confidence)):
            if not 0 <= share <= 1:
                raise InputError(f"{option} takes a number from 0 to 1, not {share}")
        if self.voices is not None and not 1 <= self.voices <= MAX_SIMULTANEOUS_NOTES:
            raise InputError(
                f"--voices takes a number from 1 to {MAX_SIMULTANEOUS_NOTES}, not {self.voices}"
            )
        if self.players and self.voices not in (None, len(self.players)):
            raise InputError(f"--for names {len(self.players)} players, not --voices {self.voices}")
        if self.players and (self.stop < 1 or self.min_confidence):
            raise InputError("--for needs whole voices: leave out --stop and --min-confidence")
        asked = {
            "--for": self.players,
            "--lines": self.lines,
            "--min-confidence": self.min_confidence,
            "--voices": self.voices,
            "--double": self.double,
            "--use-staves": self.use_staves,
        }
        for option, value in asked.items():
            if value and not self.policy.heeds(option):
                if self.policy.heeds("--piano"):
                    raise InputError(f"{option} does not go with --piano")
                raise InputError(
                    f"{option} needs --policy {DEFAULT_POLICY}, not {self.policy.name}"
                )

    @property
    def is_choir(self) -> bool:
        return bool(self.players) and all(player.is_singer for player in self.players)

    @property
    def doubles(self) -> bool:
        return self.double or self.is_choir
