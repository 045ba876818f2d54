"""The steps before and after a policy's work that `--for`, `--lines` and `--double` ask for."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from contigtools.music.instruments import SINGER, instrument_of
from contigtools.music.meter import Bars
from contigtools.music.piece import Part, Piece
from contigtools.music.players import parts_for
from contigtools.music.voices import Group, Separation
from contigtools.separation.arranging import closed_score, thinning
from contigtools.separation.arranging.markings import for_players
from contigtools.separation.arranging.seating import lead_with_the_tune, seats
from contigtools.separation.arranging.trading import traded
from contigtools.separation.arranging.words import with_words
from contigtools.separation.correcting import corrected_seats
from contigtools.separation.groups import members
from contigtools.separation.observing import View, guidance_for, observe
from contigtools.separation.policy import Guidance
from contigtools.separation.settings import Settings


class Arrangement:
    """`piece` has the notes to be separated: the shared ones twice, and none that must go."""

    def __init__(self, piece: Piece, groups: tuple[Group, ...], settings: Settings) -> None:
        self._settings, self.piece = settings, piece
        self.groups = _cast(piece, groups, settings) if settings.players else groups
        self._counts: dict[Group, int | None] = {}
        self._thick = {
            self._key(group)
            for group, own in (self._separated() if settings.lines or settings.players else ())
            if self._voices and closed_score.is_thick(observe(piece, own)[0], self._voices)
        }
        if settings.lines:
            self._make_room()
        if settings.doubles:
            self._open()

    def _separated(self) -> list[tuple[Group, Sequence[int]]]:
        every = members(self.piece, self.groups)
        return [(group, own) for group, own in every if own and not group.is_kept]

    def _key(self, group: Group) -> Group:
        """With no groups there is one, whose parts change if the last notes of one go."""
        return group if self.groups else Group(())

    def _count(self, group: Group) -> int | None:
        return self._counts.get(self._key(group), self._voices)

    @property
    def _voices(self) -> int | None:
        return len(self._settings.players) or self._settings.voices

    def _make_room(self) -> None:
        settings, widened = self._settings, set()
        for group, own in members(self.piece, self.groups):
            if group.is_kept and not (settings.parts or settings.players):  # it has double stops
                widened |= (
                    {group} if thinning.most_at_once(observe(self.piece, own)[0]) > 1 else set()
                )
        self.groups = tuple(Group(g.parts) if g in widened else g for g in self.groups)
        cuts = thinning.Cuts()
        for group, own in self._separated():
            texture, positions = observe(self.piece, own)
            needed = thinning.most_at_once(texture)
            count = self._voices or needed
            count = min(count, needed) if group._replace(is_kept=True) in widened else count
            self._counts[self._key(group)] = count
            found = thinning.thin(self.piece, texture, positions, count, settings.players)
            cuts.ends |= found.ends
            cuts.dropped |= found.dropped
        self.piece = thinning.with_cuts(self.piece, cuts)

    def _open(self) -> None:
        policy, shared = self._settings.policy, []
        for group, own in self._separated():
            count = self._count(group)
            count = count or policy.shared_notes(observe(self.piece, own)[0], None)[0]
            self._counts[self._key(group)] = count
            for staff in self._staves(own, count or 1):
                shared += closed_score.shared_notes(
                    self.piece, staff, policy, self._settings.players
                )
        self.piece = closed_score.doubled(self.piece, shared)

    def _staves(self, positions: Sequence[int], count: int) -> list[closed_score.SourceStaff]:
        if self._settings.players or self._settings.use_staves:
            return closed_score.staves_of(self.piece, positions, count, self._settings.players)
        return [closed_score.SourceStaff(list(positions), range(count))]

    def guidance(self, view: View, voices_before: int) -> Guidance:
        settings = replace(self._settings, voices=self._count(view.group))
        guidance = guidance_for(self.piece, view, settings, voices_before)
        if not (view.positions and settings.voices):
            return guidance
        guidance = guidance._replace(lines=settings.lines)
        if kept := corrected_seats(self.piece, view, voices_before, self._voices, settings.voices):
            return guidance._replace(seats=kept)
        is_thick = self._key(view.group) in self._thick
        if not (settings.players or is_thick or (settings.doubles and settings.use_staves)):
            return guidance
        staves = self._staves(view.positions, settings.voices)
        is_closed = settings.doubles or len(staves) == settings.voices
        costs = seats(self.piece, staves, settings.players, is_closed)
        if is_thick and not is_closed:
            lead_with_the_tune(self.piece, costs, bool(settings.players) or settings.use_staves)
        return guidance._replace(seats=[costs[position] for position in view.positions])

    def finish(self, piece: Piece, separation: Separation) -> tuple[Piece, Separation]:
        self.piece, settings = piece, self._settings
        if settings.lines:
            is_passed = bool(settings.parts or settings.players)
            every = members(self.piece, self.groups)
            own = [at for group, own in every if not (group.is_kept and is_passed) for at in own]
            voices = {position: separation.voices[position] for position in own}
            self.piece = thinning.with_single_graces(self.piece, voices)
            cuts = thinning.overlaps(self.piece, voices)
            separation = replace(self._cut(cuts, separation), lines=True)
        for _, positions in self._separated() if settings.doubles else ():
            quarter, notes = self.piece.ticks_per_quarter, self.piece.notes
            sung = with_words(notes, separation.voices, positions, quarter, is_choir=True)
            notes = [sung.get(position, note) for position, note in enumerate(notes)]
            self.piece = replace(self.piece, notes=notes)
        for group, positions in self._separated() if settings.players else ():
            separation = self._hand_over(group, positions, separation)
        return self.piece, separation

    def _cut(self, cuts: thinning.Cuts, separation: Separation) -> Separation:
        kept = [at for at in range(len(self.piece.notes)) if at not in cuts.dropped]
        self.piece = thinning.with_cuts(self.piece, cuts)
        return separation.of_notes(kept)

    def _hand_over(
        self, group: Group, positions: Sequence[int], separation: Separation
    ) -> Separation:
        settings = self._settings
        pairs = zip(separation.voices, self.piece.notes, strict=True)
        first = 1 + max((voice for voice, note in pairs if note.part < group.parts[0]), default=0)
        players = dict(enumerate(settings.players, first))
        if self._thick and not (settings.is_choir or separation.streams):
            separation = traded(self.piece, separation, players)
        if self._thick and settings.lines and not settings.is_choir:
            voices = {position: separation.voices[position] for position in positions}
            separation = self._cut(thinning.awkward(self.piece, voices, players), separation)
            ((_, positions),) = self._separated()
        parts = dict(enumerate(parts_for(settings.players), first))
        self._tell(separation.voices, positions, parts)
        self.piece = for_players(self.piece, group, settings)
        used = sorted({separation.voices[position] for position in positions})
        return replace(separation, players={voice: parts[voice] for voice in used})

    def _tell(
        self, voices: Sequence[int], positions: Sequence[int], parts: dict[int, Part]
    ) -> None:
        """Notes out of range, and chords, by player and bar."""
        notes, bars, players = self.piece.notes, Bars(self.piece), self._settings.players
        faults: dict[tuple[int, str], dict[str, None]] = defaultdict(dict)
        struck: Counter[tuple[int, int]] = Counter()
        for position in sorted(positions, key=lambda position: notes[position].onset):
            note, voice = notes[position], voices[position]
            bar = bars.locate(note.onset)[0]
            if beyond := players[voice - min(parts)].beyond(note.pitch):
                faults[voice, "too high" if beyond > 0 else "too low"][bar] = None
            struck[voice, note.onset] += bool(note.duration)
            if struck[voice, note.onset] > 1:
                faults[voice, "chords (see --lines)"][bar] = None
        idle = set(parts).difference(voice for voice, _ in struck)
        notices = [*self.piece.notices, *(f"{parts[v].name}: no notes" for v in sorted(idle))]
        for (voice, fault), labels in sorted(faults.items()):
            where = f" in bar{'s' * (len(labels) > 1)} {', '.join(labels)}"
            has_bars = bool(self.piece.barlines)
            notices.append(f"{parts[voice].name}: {fault}{where * has_bars}")
        self.piece = replace(self.piece, notices=notices)


def _cast(piece: Piece, groups: tuple[Group, ...], settings: Settings) -> tuple[Group, ...]:
    """One group for the players: what `--part` names, or a choir beside instruments, or all."""
    every = sorted(part for group in groups for part in group.parts)
    chosen = {part for group in groups if not group.is_kept for part in group.parts}
    if not settings.parts:
        sung = {note.part for note in piece.notes if note.heads and note.heads[0].lyrics}
        sung.update(n for n, part in piece.parts.items() if instrument_of(part) == SINGER)
        chosen = {part for g in groups if not sung.isdisjoint(g.parts) for part in g.parts}
        own = [at for at, note in enumerate(piece.notes) if note.part in chosen]
        if not settings.is_choir or thinning.most_at_once(observe(piece, own)[0]) < 2:
            return ()
    others = [Group((part,), True) for part in every if part not in chosen]
    return tuple(sorted([Group(tuple(sorted(chosen))), *others])) if others else ()
