"""The default policy."""

from __future__ import annotations

from collections.abc import Container, Iterator
from dataclasses import dataclass

from contigtools.separation.contigs import Contig
from contigtools.separation.neural.confidence import CONNECTION_FEATURES
from contigtools.separation.neural.link import link
from contigtools.separation.neural.model import SCORES, load_model
from contigtools.separation.policy import Candidate, Guidance, Linking
from contigtools.separation.texture import Texture


@dataclass(frozen=True, slots=True)
class NeuralPolicy:
    name: str
    model_file: str | None  # None for the models in the package

    features = CONNECTION_FEATURES

    def __post_init__(self) -> None:
        load_model(SCORES, self.model_file)  # refuses a bad file before any piece is read

    def heeds(self, option: str) -> bool:
        return option != "--piano"

    def resumes(self, policy: str) -> bool:
        return False

    def link(self, texture: Texture, contigs: list[Contig], guidance: Guidance) -> Linking:
        return link(self.model_file, texture, contigs, guidance)

    def candidates(
        self,
        texture: Texture,
        contigs: list[Contig],
        guidance: Guidance,
        boundaries: Container[int],
        top: int,
        taken: bool,
    ) -> Iterator[Candidate]:
        from contigtools.separation.neural.candidates import candidates

        return candidates(self.model_file, texture, contigs, guidance, boundaries, top, taken)

    def shared_notes(self, texture: Texture, voices: int | None) -> tuple[int | None, list[int]]:
        from contigtools.separation.neural.doubling import shared_notes

        return shared_notes(self.model_file, texture, voices)
