"""The `vsep-show` command."""

import io
import sys
from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING, Annotated, Literal, NamedTuple, get_args

from typer import Option

from contigtools.cli.bars import Bars, bar_range
from contigtools.cli.options import (
    Encoding,
    Files,
    From,
    Jobs,
    Merge,
    Mono,
    OutputFile,
    Parts,
    Piano,
    Unit,
)
from contigtools.cli.output import choose_format, write_pieces
from contigtools.cli.runner import Reading
from contigtools.errors import InputError
from contigtools.formats import Hints, Output
from contigtools.formats.kern.record import was_edited
from contigtools.metrics.reference import check_no_gaps
from contigtools.music.piece import Part, Piece
from contigtools.music.text import encoding_notices
from contigtools.music.voices import Separation
from contigtools.pipeline.judging import given_voices
from contigtools.pipeline.mending import mend
from contigtools.pipeline.policies import load_policy
from contigtools.separation.correcting import corrected_voices
from contigtools.separation.policy import PIANO_POLICY, Policy
from contigtools.separation.separating import cut_into_contigs, separate
from contigtools.separation.settings import Settings

if TYPE_CHECKING:
    from contigtools.metrics.reference_files import References
    from contigtools.pictures.roll import Roll

Format = Literal["terminal", "svg", "html"]

_UNSURE = 0.9


def command(
    files: Files = None,
    to: Annotated[Format | None, Option(help="The picture's format. [default: terminal]")] = None,
    output: OutputFile = None,
    bars: Bars = None,
    contigs: Annotated[bool, Option("--contigs", help="Draw the contigs' boundaries.")] = False,
    order: Annotated[
        bool, Option("--order", help="Number the connections in the order made: c1, c2, ...")
    ] = False,
    links: Annotated[bool, Option(help="Draw lines from note to note (svg, html).")] = True,
    hands: Annotated[
        bool, Option("--hands", help="Colour piano music by hand instead of by voice.")
    ] = False,
    unsure: Annotated[
        float, Option(min=0, max=1, metavar="P", help="Mark the links that are less sure than P.")
    ] = _UNSURE,
    reference: Annotated[
        str | None,
        Option(metavar="FILE", help="Find wrong links by this score or truth file."),
    ] = None,
    width: Annotated[
        int | None,
        Option(min=20, max=100_000, metavar="N", help="In columns (terminal) or pixels (svg)."),
    ] = None,
    policy: Annotated[
        str | None,
        Option(metavar="NAME|FILE", help="Separate anew with this policy, as connect would."),
    ] = None,
    piano: Piano = False,
    parts: Parts = None,
    merge: Merge = False,
    source_parts: Annotated[
        bool, Option("--parts", help="Draw the source's own spines, parts or tracks as voices.")
    ] = False,
    from_: From = None,
    encoding: Encoding = None,
    time_unit: Unit = None,
    mono: Mono = False,
    jobs: Jobs = None,
) -> None:
    """Draw voices, streams or contigs. A score that has none is separated first.

    \b
    Examples:
      connect fugue.krn | vsep-show --bars 1-8
      contigs fugue.krn | vsep-show --bars 3-4 -o contigs.svg
      vsep-show take.mid -o take.html
      vsep-show --piano --hands sonata.mid -o sonata.html
    """
    format: Format = choose_format(to, output, get_args(Format))
    chosen = None if bars is None else bar_range(bars)
    policy = policy or (PIANO_POLICY if piano else None)
    if source_parts and (policy or parts or merge):
        raise InputError(
            "--parts draws the source as it is: drop --policy, --piano, --part and --merge"
        )
    if reference is not None and (parts or merge) and not policy:
        raise InputError("with --reference, --part and --merge need --policy, which separates")
    references = None
    if reference is not None:
        from contigtools.metrics.reference_files import References

        references = References([reference], mono, Hints(encoding, time_unit))
    flags = {"--parts": source_parts, "--contigs": contigs, "--order": order, "--hands": hands}
    again = [flag for flag, is_given in (flags | {"--no-links": not links}).items() if is_given]
    values = {
        "--bars": bars,
        "--reference": reference,
        "--unsure": unsure != _UNSURE and str(unsure),
    }
    again += [word for option, value in values.items() if value for word in (option, value)]
    drawing = _Drawing(
        format,
        policy=load_policy(policy, piano=piano) if policy else None,
        parts=tuple(parts or ()),
        merge=merge or mono,
        anew=bool(policy or parts or merge),
        source_parts=source_parts,
        references=references,
        bars=chosen,
        contigs=contigs,
        order=order,
        links=links,
        hands=hands,
        again=tuple(again),
        unsure=unsure,
        width=width,
        screen=_screen(output) if format == "terminal" else None,
    )
    write_pieces(
        drawing, Reading(files, from_, mono, jobs, Hints(encoding, time_unit)), format, output
    )


class _Screen(NamedTuple):
    """What the terminal can show, which a worker process cannot ask it."""

    width: int
    is_terminal: bool


@dataclass(frozen=True, slots=True)
class _Drawing:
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
    screen: _Screen | None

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

    def _as_text(self, roll: "Roll", screen: _Screen) -> str:
        from rich.console import Console

        from contigtools.pictures.terminal import draw

        console = Console(
            file=io.StringIO(), force_terminal=screen.is_terminal, width=self.width or screen.width
        )
        lines, texts = draw(roll, console.width, contigs=self.contigs, order=self.order), []
        while some := list(islice(lines, 200)):  # rich would hold a long piece many times over
            with console.capture() as captured:
                console.print(*some, sep="\n")
            texts.append(captured.get())
        return "".join(texts) + "\n"


def _parts_as_voices(piece: Piece) -> Separation:
    if not all(note.part for note in piece.notes):
        raise InputError("--parts needs a source that gives every note a part")
    voices = [note.part for note in piece.notes]
    named = {n: Part(part.name) for n, part in piece.parts.items() if part.name and n in {*voices}}
    return Separation.of(voices, players=named)


def _screen(output: str | None) -> _Screen:
    from rich.console import Console

    console = Console(file=None if output in (None, "-") else io.StringIO())
    return _Screen(console.width, console.is_terminal)
