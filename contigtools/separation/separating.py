"""Cuts each group into contigs, has a policy connect them, and gathers the answers."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from contigtools.music.hands import LEFT, first_voice, hand_of_pin
from contigtools.music.piece import Piece
from contigtools.music.voices import Separation
from contigtools.separation.correcting import confined_hands, voices_to_keep, within_group
from contigtools.separation.groups import choose_groups, keyboards_only
from contigtools.separation.observing import View, guidance_for, views
from contigtools.separation.policy import Linking
from contigtools.separation.settings import Settings

_ALL_KEPT = "each instrument already plays one line, so none was separated; see --merge and --part"


class Separated(NamedTuple):
    piece: (
        Piece  # with the notes that `--double` adds, which come last, less any that `--lines` drops
    )
    separation: Separation


def cut_into_contigs(piece: Piece, parts: Sequence[str] = (), merge: bool = False) -> Separation:
    """Each note's contig and fragment. Voices that the piece came with stay, in the same groups."""
    groups = choose_groups(piece, parts, merge)
    answers = _Answers(piece)
    for view in views(piece, groups):
        answers.add(view)
    earlier = piece.recorded
    if not earlier or earlier.groups != groups:
        earlier = Separation.blank(len(piece.notes), groups=groups)
    return replace(earlier, contigs=answers.contigs, fragments=answers.fragments)


def separate(piece: Piece, settings: Settings) -> Separated:
    groups = choose_groups(piece, settings.parts, settings.merge)
    if settings.policy.heeds("--piano") and not settings.parts:
        groups = keyboards_only(piece, groups)
    if piece.recorded and piece.recorded.groups != groups:
        piece = replace(piece, recorded=None)
    earlier = voices_to_keep(piece, settings)
    if earlier and not settings.policy.heeds("pins"):  # its voices stay, and the network mends them
        from contigtools.separation.neural.policy import NeuralPolicy

        settings = replace(settings, policy=NeuralPolicy(settings.policy.name, None))
    arrangement = None
    if settings.double or settings.lines or settings.players:
        from contigtools.separation.arranging.arrangement import Arrangement

        arrangement = Arrangement(piece, groups, settings)
        piece, groups = arrangement.piece, arrangement.groups
    answers, streams = _Answers(piece, earlier), settings.min_confidence > 0
    for view in views(piece, groups):
        if arrangement:
            guidance = arrangement.guidance(view, answers.voice_count)
        else:
            guidance = guidance_for(piece, view, settings, answers.voice_count)
        if earlier:
            own = [earlier.voices[position] for position in view.positions]
            guidance = guidance._replace(
                kept=within_group(own, answers.voice_count, guidance.voices)
            )
        linking = Linking((), (), (), ())
        if view.contigs:
            linking = settings.policy.link(view.texture, view.contigs, guidance)
        is_cut = len(linking.order) < len(view.contigs) - 1 or settings.min_confidence > 0
        if guidance.kept and linking.hands and not is_cut:
            linking = confined_hands(linking, settings.policy, view, guidance)
        answers.add(view, linking, is_cut, is_mended=guidance.kept is not None and not is_cut)
        streams |= is_cut
    if groups and all(group.is_kept for group in groups):
        piece = replace(piece, notices=[*piece.notices, _ALL_KEPT])
    separation = Separation(
        answers.contigs,
        answers.fragments,
        answers.voices,
        answers.hands,
        answers.confidences,
        answers.steps,
        groups,
        True,
        settings.policy.name,
        streams,
        tuple(answers.order),
        settings.use_staves or bool(settings.players),
    )
    if earlier and not streams:
        used = set(separation.voices)
        players = {voice: part for voice, part in earlier.players.items() if voice in used}
        separation = replace(separation, players=players, lines=earlier.lines)
    if arrangement:
        piece, separation = arrangement.finish(piece, separation)
    return Separated(piece, separation)


class _Answers:
    """The columns of a separation, filled a group at a time and numbered through the piece."""

    def __init__(self, piece: Piece, earlier: Separation | None = None) -> None:
        self._earlier = earlier
        self._piece, count = piece, len(piece.notes)
        self.contigs, self.fragments, self.voices, self.hands, self.steps = (
            [0] * count for _ in range(5)
        )
        self.confidences: list[float | None] = [None] * count
        self.order: list[int] = []
        self.voice_count = 0

    def add(
        self,
        view: View,
        linking: Linking | None = None,
        is_cut: bool = False,
        is_mended: bool = False,
    ) -> None:
        positions, earlier = view.positions, self._earlier if is_mended else None
        numbered = list(enumerate(view.contigs, view.contigs_before + 1))
        for number, contig in reversed(numbered):  # so that a held note keeps its first
            for fragment, indices in enumerate(contig.fragments, 1):
                for index in indices:
                    self.contigs[positions[index]] = number
                    self.fragments[positions[index]] = fragment
        if linking:
            self._add_links(view, linking)
        for grace, target in _graces_with_targets(self._piece, view):
            for column in self.contigs, self.fragments, self.voices, self.hands:
                column[grace] = column[target]
            if earlier and earlier.voices[grace] != earlier.voices[target]:
                self.voices[grace], self.hands[grace] = earlier.voices[grace], earlier.hands[grace]
            if linking and not is_cut:
                self._heed_pin(grace)
        if linking:
            self.voice_count = max([self.voice_count, *map(self.voices.__getitem__, view.members)])
        if earlier:  # a voice that has lost all its notes keeps its number
            self.voice_count = max(
                [self.voice_count, *map(earlier.voices.__getitem__, view.members)]
            )

    def _heed_pin(self, grace: int) -> None:
        pin, hand = self._piece.notes[grace].pin, self.hands[grace]
        if pin and hand:
            self.hands[grace] = min(hand_of_pin(pin - self.voice_count * (pin > 0)), LEFT)
            if self.hands[grace] != hand:
                self.voices[grace] = self.voice_count + first_voice(self.hands[grace])
        if pin > 0:
            self.voices[grace] = pin

    def _add_links(self, view: View, linking: Linking) -> None:
        voices_before, steps_before = self.voice_count, len(self.order)
        for position in () if view.positions else view.members:  # kept, or all grace notes
            own = self._earlier.voices[position] if self._earlier else 0
            self.voices[position] = max(voices_before + 1, own)
        for position, voice, step, confidence in zip(
            view.positions, linking.voices, linking.steps, linking.confidences, strict=True
        ):
            self.voices[position] = voices_before + voice
            self.steps[position] = step and steps_before + step
            self.confidences[position] = confidence
        for position, hand in zip(view.positions, linking.hands):
            self.hands[position] = hand
        self.order += [view.contigs_before + boundary for boundary in linking.order]


def _graces_with_targets(piece: Piece, view: View) -> Iterator[tuple[int, int]]:
    """Each grace note with the note that it leads into: the nearest in pitch to start next."""
    if len(view.positions) in (0, len(view.members)):
        return
    notes = piece.notes
    graces = sorted(
        (position for position in view.members if not notes[position].duration),
        key=lambda position: (notes[position].onset, -notes[position].grace_order),
    )
    starting: dict[int, list[int]] = {}
    for position in view.positions:
        starting.setdefault(notes[position].onset, []).append(position)
    onsets = sorted(starting)
    for onset, run in groupby(graces, key=lambda position: notes[position].onset):
        targets = starting[onsets[min(bisect_left(onsets, onset), len(onsets) - 1)]]
        for _, struck_together in groupby(run, key=lambda position: notes[position].grace_order):
            chord = sorted(struck_together, key=lambda position: -notes[position].pitch)
            for grace in chord:
                pitch = notes[grace].pitch
                yield grace, min(targets, key=lambda position: abs(notes[position].pitch - pitch))
            targets = chord  # a run of grace notes stays together
