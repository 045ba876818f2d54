"""Reads one piece of Humdrum with **kern spines."""

from operator import attrgetter, itemgetter

from contigtools.errors import InputError
from contigtools.formats.humdrum.syntax import lines_of
from contigtools.formats.kern import chant, record
from contigtools.formats.kern.context import Context, parse_sign
from contigtools.formats.kern.notes import Attack, HeadAt, NoteBuilder, new_note
from contigtools.formats.kern.side_spines import SideSpines, assign_tracks
from contigtools.formats.kern.spines import Spine, Stretch, Track, number_layers, stretches_of
from contigtools.formats.kern.tokens import Member, parse_token
from contigtools.limits import MAX_NOTES, MAX_QUARTERS
from contigtools.music.drums import set_drums_aside
from contigtools.music.meter import bar_quarters
from contigtools.music.piece import Direction, Head, Piece, reading_order
from contigtools.music.rhythm import common_ticks
from contigtools.music.written.context import Rest, settle_jumps, solos

# A token's length in ticks, its heads, and whether it is one note with no tie or slur.
Timed = tuple[int, list[tuple[Member, Head]], bool]
SideTokens = list[tuple[Track, str]]


def read(data: bytes, name: str) -> Piece:
    lines = lines_of(data)
    stretches, tracks = stretches_of(lines)
    assign_tracks(tracks)
    notices = []
    if b"*Tr" in data:
        from contigtools.formats.kern.transposition import to_sounding_pitch

        notices += to_sounding_pitch(stretches)
    try:
        tokens, ticks_per_quarter = _parse_tokens(stretches)
    except InputError:
        unmeasured = chant.as_grace_notes(stretches)
        tokens, ticks_per_quarter = _parse_tokens(stretches)
        notices.append(f"unmeasured notes, read as grace notes: {unmeasured}")
    piece = Piece(name, ticks_per_quarter, [], notices=notices)
    timeline = _Timeline(piece, tracks, tokens)
    for stretch in stretches:
        timeline.read_stretch(stretch)
    timeline.finish()
    record.restore(piece, timeline.context.tags)
    return piece


def _parse_tokens(stretches: list[Stretch]) -> tuple[dict[str, tuple[Member, ...]], int]:
    """Each distinct kern token, and ticks fine enough for them all."""
    tokens: dict[str, tuple[Member, ...]] = {".": ()}
    denominators = {4}  # leaves room for a dynamic in the middle of a note
    ticks = 4
    for _, spines, records in stretches:
        columns = [at for at, spine in enumerate(spines) if spine.track.kind == "kern"]
        for line, fields in records:
            try:
                if fields[0][0] not in "!=*":
                    for column in columns:
                        token = fields[column]
                        if token not in tokens:
                            tokens[token] = members = parse_token(token)
                            denominators.update([member.quarters[1] for member in members])
                elif fields[0][0] == "*":
                    for field in fields:
                        sign = field.startswith("*M") and parse_sign(field)
                        if sign and sign[0] == "meter":
                            denominators.add(bar_quarters(sign[1])[1])
                if denominators:
                    ticks = common_ticks([ticks, *denominators])
                    denominators.clear()
            except InputError as error:
                raise InputError(error.cause, line) from None
    return tokens, ticks


def _timed(members: tuple[Member, ...], ticks_per_quarter: int) -> Timed:
    heads = [
        (
            each,
            Head(each.quarters[0] * ticks_per_quarter // each.quarters[1], each.rhythm, each.marks),
        )
        for each in members
    ]
    first, head = heads[0]
    joined = first.tied_back or first.tied_on or first.spans
    plain = len(heads) == 1 and first.kind == "note" and head.duration > 0 and not joined
    return head.duration, heads, plain


class _Timeline:
    """Walks the records in order and keeps the time."""

    def __init__(
        self, piece: Piece, tracks: list[Track], tokens: dict[str, tuple[Member, ...]]
    ) -> None:
        self.piece = piece
        self.context = Context(piece)
        self.builder = NoteBuilder(piece)
        self.sides = SideSpines(piece, tracks)
        self.tokens = {
            token: _timed(members, piece.ticks_per_quarter)
            for token, members in tokens.items()
            if members
        }
        self.rests: list[Rest] = []
        self.has_layers = False
        self.now = 0  # of the next attack
        self.last_attack = self.bar_start = 0
        self.unattacked: list[SideTokens] = []  # records since then in which no note starts

    def read_stretch(self, stretch: Stretch) -> None:
        line, spines, records = stretch
        kern = [(at, spine) for at, spine in enumerate(spines) if spine.track.kind == "kern"]
        others = [(at, spine) for at, spine in enumerate(spines) if spine.track.kind != "kern"]
        try:
            self._inherit([spine for _, spine in kern])
            for line, fields in records:
                lead = fields[0][0]
                if lead not in "!=*":
                    self._read_data(kern, others, fields, line)
                elif lead == "=":
                    self._place_unattacked()
                    self._end_silent_bar(kern)
                    self.context.add_barline(spines, fields, self.now)
                elif lead == "*":
                    self.context.interpret(spines, fields, self.now)
                elif fields[0].startswith("!!"):
                    self.context.add_global_comment(fields[0], self.now, in_music=bool(spines))
                else:
                    self.context.add_local_comments(spines, fields, self.now)
        except InputError as error:
            raise InputError(error.cause, line) from None

    def _inherit(self, spines: list[Spine]) -> None:
        for spine in spines:
            if spine.parents:
                first = min(spine.parents, key=lambda parent: max(parent.end, self.now))
                spine.end = max(first.end, self.now) if len(spine.parents) > 1 else first.end
                spine.token = first.token
                # Editions let a note ring on past the join, but not in the first sub-spine.
                ends = [max(each.end, self.now) for each in spine.parents if self._sounds(each)]
                if self._sounds(spine.parents[0]) and ends[0] > min(ends):
                    raise InputError("*v joins sub-spines whose notes end at different times")
                spine.ossia = all(parent.ossia for parent in spine.parents)
                spine.percussion = spine.parents[0].percussion
        number_layers(spines)

    def _end_silent_bar(self, kern: list[tuple[int, Spine]]) -> None:
        """While one voice intones, the others may have no token in the bar, or a single rest."""
        for _, spine in kern:
            if 0 <= spine.end < self.now and spine.token:
                rest = 0 if self._sounds(spine) else self.tokens[spine.token][0]
                if spine.end - rest <= self.bar_start:
                    spine.end = self.now
        self.bar_start = self.now

    def _sounds(self, spine: Spine) -> bool:
        heads = self.tokens[spine.token][1] if spine.token else []
        return not any(written.kind in ("rest", "space") for written, _ in heads)

    def _read_data(
        self,
        kern: list[tuple[int, Spine]],
        others: list[tuple[int, Spine]],
        fields: list[str],
        line: int,
    ) -> None:
        now, notes = self.now, self.piece.notes
        beside: SideTokens = []
        if others:
            beside = [(spine.track, fields[at]) for at, spine in others if fields[at] != "."]
        attacks: list[Attack] = []
        attacked = graced = moves = False
        following = 0
        for column, spine in kern:
            token = fields[column]
            if token != ".":
                attacked = True
                length, heads, plain = self.tokens[token]
                if not length:
                    graced = graced or spine.end <= now
                elif spine.end == now or spine.end < 0:
                    spine.end, spine.token, moves = now + length, token, True
                else:
                    raise InputError(self._rhythm_fault(token, column, spine))
                if plain and not (beside or spine.ossia or spine.percussion):
                    notes.append(new_note(spine, *heads[0], now))
                else:
                    self._sort_heads(spine, heads, attacks)
            if now < spine.end and (spine.end < following or not following):
                following = spine.end
        if not attacked:
            self.unattacked.append(beside)
            return
        if self.unattacked:
            self._place_unattacked()
        places = self.builder.add(attacks, now, line) if attacks else []
        self.last_attack = now
        if moves and not graced:
            self.now = following
        if beside:
            self._add_beside(beside, now, self.now, places)
        if len(notes) > MAX_NOTES:
            raise InputError(f"more than {MAX_NOTES:,} notes")
        if following > MAX_QUARTERS * self.piece.ticks_per_quarter:
            raise InputError(f"longer than {MAX_QUARTERS:,} quarter notes")

    def _rhythm_fault(self, token: str, column: int, spine: Spine) -> str:
        gap = abs(spine.end - self.now) / self.piece.ticks_per_quarter
        side = "before" if spine.end > self.now else "after"
        return (
            f"the rhythms do not add up: {token[:40]!r} in spine {column + 1} starts "
            f"{gap:g} quarter note{'s' * (gap != 1)} {side} the previous note or rest there ends"
        )

    def _sort_heads(
        self, spine: Spine, heads: list[tuple[Member, Head]], attacks: list[Attack]
    ) -> None:
        """Add a token's notes to `attacks`, and account for the rest of it."""
        piece = self.piece
        for written, head in heads:
            if written.kind == "rest":
                if "yy" not in spine.token and not spine.ossia:
                    self.rests.append(Rest(self.now, self.now + head.duration, spine.track.part))
                    self.has_layers |= spine.layer > 0
                if written.marks and not spine.ossia:
                    fermata = Direction(self.now, "rest_fermata", "", (spine.track.part,))
                    piece.directions.append(fermata)
            elif written.kind == "space":
                piece.left_out["stems without a pitch"] += bool(written.stem)
            elif spine.ossia:
                piece.left_out["ossia notes"] += 1
            else:
                attacks.append((spine, written, head))

    def _place_unattacked(self) -> None:
        """Records without an attack share the time between their neighbours equally."""
        start, span, shares = (
            self.last_attack,
            self.now - self.last_attack,
            len(self.unattacked) + 1,
        )
        for share, beside in enumerate(self.unattacked, 1):
            time, end = (start + span * count // shares for count in (share, share + 1))
            self._add_beside(beside, time, end, [])
        self.unattacked.clear()
        self.last_attack = self.now

    def _add_beside(self, beside: SideTokens, time: int, end: int, heads: list[HeadAt]) -> None:
        for track, token in beside:
            self.sides.add(track, token, time, end, heads)

    def finish(self) -> None:
        piece = self.piece
        self._place_unattacked()
        self.builder.finish()
        piece.length = max([self.now, *[note.onset + note.duration for note in piece.notes]])
        if piece.length > MAX_QUARTERS * piece.ticks_per_quarter:
            raise InputError(f"longer than {MAX_QUARTERS:,} quarter notes")
        piece.notes.sort(key=reading_order)
        set_drums_aside(piece)
        if self.has_layers or any(map(attrgetter("layer"), piece.notes)):
            piece.directions += solos(map(attrgetter("part", "onset"), piece.notes), self.rests)
        settle_jumps(piece)
        piece.directions.sort(key=itemgetter(0))
        piece.signs.sort(key=itemgetter(0))
        piece.left_out = +piece.left_out
