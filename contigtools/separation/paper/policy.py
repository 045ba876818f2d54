"""The paper's method, with one set of weights."""

from __future__ import annotations

from collections.abc import Container, Iterator
from dataclasses import dataclass

from contigtools.separation.contigs import Contig
from contigtools.separation.paper.candidates import candidates
from contigtools.separation.paper.connect import link
from contigtools.separation.paper.features import FEATURES
from contigtools.separation.paper.weights import Weights
from contigtools.separation.policy import Candidate, Guidance, Linking, names_a_model
from contigtools.separation.texture import Texture


@dataclass(frozen=True, slots=True)
class PaperPolicy:
    name: str
    weights: Weights

    features = FEATURES

    def heeds(self, option: str) -> bool:
        return False

    def resumes(self, policy: str) -> bool:
        return bool(policy) and not names_a_model(policy)  # TSV names none, and keeps no order

    def link(self, texture: Texture, contigs: list[Contig], guidance: Guidance) -> Linking:
        return link(texture, contigs, self.weights, guidance.stop, guidance.earlier)

    def candidates(
        self,
        texture: Texture,
        contigs: list[Contig],
        guidance: Guidance,
        boundaries: Container[int],
        top: int,
        taken: bool,
    ) -> Iterator[Candidate]:
        return candidates(texture, contigs, self.weights, boundaries, top, taken, guidance.earlier)

    def shared_notes(self, texture: Texture, voices: int | None) -> tuple[int | None, list[int]]:
        return voices, []
