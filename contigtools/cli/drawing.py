"""What `vsep-show` does with each piece: finds its voices, and draws them."""

import io
import sys
from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING, Literal, NamedTuple

from contigtools.errors import InputError
from contigtools.formats import Output
from contigtools.formats.kern.record import was_edited
from contigtools.metrics.reference import check_no_gaps
from contigtools.music.piece import Part, Piece
from contigtools.music.text import encoding_notices
from contigtools.music.voices import Separation
from contigtools.pipeline.judging import given_voices
from contigtools.pipeline.mending import mend
from contigtools.pipeline.policies import load_policy
from contigtools.separation.correcting import corrected_voices
from contigtools.separation.policy import Policy
from contigtools.separation.separating import cut_into_contigs, separate
from contigtools.separation.settings import Settings

if TYPE_CHECKING:
    from contigtools.metrics.reference_files import References
    from contigtools.pictures.roll import Roll

Format = Literal["terminal", "svg", "html"]


class Screen(NamedTuple):
    """What the terminal can show, which a worker process cannot ask it."""

    width: int
    is_terminal: bool


@dataclass(frozen=True, slots=True)
class Drawing:
    format: Format
    policy: Policy | None
    parts: tuple[str, ...]
    merge: bool
    anew: bool
    source_parts: bool
    references: "References | None"
    bars: tuple[int, int] | None
    contigs: bool
    order: bool
    links: bool
    hands: bool
    again: tuple[str, ...]  # the options that a corrected page is made with too
    unsure: float
    width: int | None
    screen: Screen | None

    def __call__(self, piece: Piece) -> Output:
        roll = self._roll(piece)
        data, report = self._as_page(roll) if self.format == "html" else self._drawn(roll)
        names = (part.name for part in piece.parts.values())
        return Output(data, report.plus(None, *encoding_notices(roll.title, *names)))

    def _as_page(self, roll: "Roll") -> Output:
        from contigtools.pictures.page import write

        return write(
            roll,
            contigs=self.contigs,
            order=self.order,
            links=self.links,
            hands=self.hands,
            whole=None if roll.kind == "voice" else mend(roll.piece, roll.separation, self.policy),
            earlier=None if self._shows_source(roll.piece) else corrected_voices(roll.piece),
            options=self.again,
        )

    def _shows_source(self, piece: Piece) -> bool:
        """A table that was saved from a page of the source's parts has them as its voices."""
        corrected = corrected_voices(piece)
        if corrected and not corrected.policy:
            return False
        return self.source_parts or (not self.anew and was_edited(piece))

    def _drawn(self, roll: "Roll") -> Output:
        contigs, order, links = self.contigs, self.order, self.links
        if self.screen:
            text = self._as_text(roll, self.screen)
        else:
            from contigtools.pictures.svg import WIDTH, draw

            width = self.width or WIDTH
            text = draw([roll], contigs=contigs, order=order, links=links, width=width)
        return Output(text.encode(), roll.score.report)

    def _roll(self, piece: Piece) -> "Roll":
        from contigtools.pictures.roll import build

        as_it_is = self._shows_source(piece)
        recorded, corrected = None if self.anew else piece.recorded, corrected_voices(piece)
        if not self.source_parts:
            check_no_gaps(piece)
        if as_it_is:
            separation = _parts_as_voices(piece)
        elif corrected and not (self.parts or self.merge):
            piece, separation = self._mended(piece, corrected)
        elif recorded and recorded.is_connected:
            separation = recorded
        elif self.references and not self.anew:
            separation = given_voices(piece)
        elif recorded and any(recorded.contigs):
            separation = cut_into_contigs(piece)
        else:
            settings = Settings(self.policy or load_policy(), parts=self.parts, merge=self.merge)
            piece, separation = separate(piece, settings)
        if self.hands and not any(separation.hands):
            raise InputError("--hands needs piano music: give --piano")
        truth = self.references.find(piece.name, sys.maxsize) if self.references else None
        return build(
            piece,
            separation,
            bars=self.bars,
            reference=truth,
            judge=not (as_it_is or self.source_parts),
            unsure_below=self.unsure,
            hands=self.hands and self.format != "html",  # the page can show both
        )

    def _mended(self, piece: Piece, corrected: Separation) -> tuple[Piece, Separation]:
        """Pins that are refused still get a page, since that is where they can be put right."""
        try:
            mended = mend(piece, corrected, self.policy)
        except InputError as refusal:
            if self.format != "html":
                raise
            notice = f"the pins are shown, but not obeyed: {refusal}"
            return replace(piece, notices=[*piece.notices, notice]), corrected
        return piece, mended if self.policy else replace(mended, policy=corrected.policy)

    def _as_text(self, roll: "Roll", screen: Screen) -> str:
        from rich.console import Console

        from contigtools.pictures.terminal import draw

        console = Console(
            file=io.StringIO(), force_terminal=screen.is_terminal, width=self.width or screen.width
        )
        lines, texts = draw(roll, console.width, contigs=self.contigs, order=self.order), []
        while some := list(islice(lines, 200)):  # rich would hold a long piece many times over
            with console.capture() as captured:
                console.print(*some, sep="\n", crop=False)
            texts.append(captured.get())
        return "".join(texts) + "\n"


def _parts_as_voices(piece: Piece) -> Separation:
    if not all(note.part for note in piece.notes):
        raise InputError("--parts needs a source that gives every note a part")
    voices = [note.part for note in piece.notes]
    named = {n: Part(part.name) for n, part in piece.parts.items() if part.name and n in {*voices}}
    return Separation.of(voices, players=named)


def screen_for(output: str | None) -> Screen:
    from rich.console import Console

    console = Console(file=None if output in (None, "-") else io.StringIO())
    return Screen(console.width, console.is_terminal)
