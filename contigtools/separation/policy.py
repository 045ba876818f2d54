"""What every policy is asked, and what it answers. It sees one group's texture at a time."""

from collections.abc import Callable, Container, Iterator, Sequence
from typing import NamedTuple, Protocol

from contigtools.separation.contigs import Contig
from contigtools.separation.texture import Texture

DEFAULT_POLICY = "neural"
PIANO_POLICY = "piano"
MODEL_ENDING = ".npz"


class Linking(NamedTuple):
    """A policy's answer. See `Separation`, but each note here is one of the texture."""

    voices: Sequence[int]  # from 1; the notes of a voice, in order, are its links
    steps: Sequence[int]
    order: Sequence[int]
    confidences: Sequence[float | None]
    hands: Sequence[int] = ()  # empty unless the policy gives them


class Guidance(NamedTuple):
    """What the user has asked a policy to heed beyond the texture."""

    voices: int | None = None
    pins: dict[int, int] = {}  # note to voice, or to one of `HAND_PINS`
    places: list[tuple[int, int]] | None = None  # each note's staff and stem, if asked for
    name: Callable[[int], str] = str  # of a note, for refusing its pin
    stop: float = 1.0
    min_confidence: float = 0.0
    earlier: Linking | None = None  # a stopped run to go on from
    kept: list[int] | None = None  # voices that are to change only as it follows from the pins
    seats: list[list[float]] | None = (
        None  # each note's cost in each voice, which fixes their order
    )
    lines: bool = False  # a player's overlaps too are to be kept out of a voice


class Candidate(NamedTuple):
    """A connection that a policy weighs, as `score-conn` lists it."""

    boundary: int  # n lies between contigs n and n + 1, from 1
    step: int  # at which the boundary was closed, from 1; 0 while it is open
    rank: int  # among the candidates of its boundary, 1 the best
    score: float
    notes: list[tuple[int, int]]  # texture indices of the notes joined; twice the same if held
    features: list[float]  # in the order of the policy's `features`


class Policy(Protocol):
    """A policy can be pickled, so that it reaches a worker."""

    @property
    def name(self) -> str: ...

    @property
    def features(self) -> Sequence[str]: ...

    def heeds(self, option: str) -> bool:
        """Whether it takes "pins", or that option of `connect`, such as "--voices"."""

    def resumes(self, policy: str) -> bool:
        """Whether it can go on from where the policy of that name stopped."""

    def link(self, texture: Texture, contigs: list[Contig], guidance: Guidance) -> Linking: ...

    def candidates(
        self,
        texture: Texture,
        contigs: list[Contig],
        guidance: Guidance,
        boundaries: Container[int],
        top: int,
        taken: bool,
    ) -> Iterator[Candidate]:
        """The `top` best at each of `boundaries`: in time order or, if `taken`, as closed."""

    def shared_notes(self, texture: Texture, voices: int | None) -> tuple[int | None, list[int]]:
        """For `--double`: the number of voices, and the noteheads that two of them share."""


def names_a_model(policy: str) -> bool:
    return policy == DEFAULT_POLICY or policy.lower().endswith(MODEL_ENDING)
