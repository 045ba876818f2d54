"""Give the notes of a piece their voices: show a policy the texture, and write its answer back."""

from __future__ import annotations

from bisect import bisect_left
from dataclasses import dataclass, replace
from itertools import groupby

from contigtools.errors import InputError
from contigtools.limits import MAX_SIMULTANEOUS_NOTES
from contigtools.music import meter
from contigtools.music.piece import Note, Piece, Separation
from contigtools.separation import closed_score
from contigtools.separation.contigs import Contig, cut
from contigtools.separation.texture import Guidance, Linking, Texture
from contigtools.timing import steadying as timing

NEURAL = "neural"
MODEL_ENDING = ".npz"


@dataclass(frozen=True, slots=True)
class Settings:
    """The options of `connect`."""

    policy: str = NEURAL  # a name, a weights file or a model file
    stop: float = 1.0
    min_confidence: float = 0.0
    voices: int | None = None
    double: bool = False
    use_staves: bool = False

    @property
    def is_neural(self) -> bool:
        return self.policy == NEURAL or self.policy.lower().endswith(MODEL_ENDING)

    @property
    def model_file(self) -> str | None:
        """The user's own model, or None for the one in the package."""
        return None if self.policy == NEURAL else self.policy


def check(settings: Settings) -> None:
    """Refuse settings that no piece could be separated with."""
    for option, share in (("--stop", settings.stop), ("--min-confidence", settings.min_confidence)):
        if not 0 <= share <= 1:
            raise InputError(f"{option} takes a number from 0 to 1, not {share}")
    if settings.voices is not None and not 1 <= settings.voices <= MAX_SIMULTANEOUS_NOTES:
        raise InputError(
            f"--voices takes a number from 1 to {MAX_SIMULTANEOUS_NOTES}, not {settings.voices}"
        )
    if settings.is_neural:
        from contigtools.separation.neural.model import SCORES, load_model

        load_model(SCORES, settings.model_file)
        return
    from contigtools.separation.paper.weights import load

    load(settings.policy)
    neural_only = {
        "--min-confidence": settings.min_confidence,
        "--voices": settings.voices,
        "--double": settings.double,
        "--use-staves": settings.use_staves,
    }
    for option, value in neural_only.items():
        if value:
            raise InputError(f"{option} needs --policy {NEURAL}, not {settings.policy}")


def observe(piece: Piece) -> tuple[Texture, list[Note]]:
    """The texture of a piece, and its notes in the texture's order."""
    notes = [note for note in piece.notes if note.duration]
    onsets, ends, played = timing.steady(piece, notes)
    keys = [
        (onset, -note.pitch, -end, note.onset, -note.duration)
        for onset, end, note in zip(onsets, ends, notes, strict=True)
    ]
    order = sorted(range(len(notes)), key=keys.__getitem__)
    for place in range(1, len(order)):
        while place and keys[order[place - 1]] == keys[order[place]]:
            if _looks(notes[order[place - 1]]) <= _looks(notes[order[place]]):
                break
            order[place - 1], order[place] = order[place], order[place - 1]
            place -= 1
    onsets = [onsets[index] for index in order]
    notes = [notes[index] for index in order]
    texture = Texture(
        piece.ticks_per_quarter,
        onsets,
        [ends[index] for index in order],
        [note.pitch for note in notes],
        None if played else meter.beats(piece, onsets),
        played and [played[index] for index in order],
    )
    return texture, notes


def _looks(note: Note) -> tuple[object, ...]:
    """Orders notes that a policy cannot tell apart, so that the order of rows does not."""
    heads = [(head.duration, head.marks, head.lyrics) for head in note.heads]
    return note.extra, note.spelling, heads, note.touch or (), note.pin, note.part


def mark_contigs(piece: Piece) -> None:
    """Give each note the contig and the fragment that it starts in."""
    texture, notes = observe(piece)
    _mark(notes, cut(texture))
    _place_grace_notes(piece, notes)


def separate(piece: Piece, settings: Settings) -> None:
    """Fill in the voices. Notes keep their order; those that `double` adds come last."""
    if settings.double:
        settings = _double_shared_notes(piece, settings)
    texture, notes = observe(piece)
    contigs = cut(texture)
    _mark(notes, contigs)
    if settings.is_neural:
        from contigtools.separation.neural import link as neural

        guidance = guidance_of(piece, notes, settings)
        linking = neural.link(
            texture, contigs, guidance, settings.model_file, settings.stop, settings.min_confidence
        )
    else:
        from contigtools.separation.paper import connect, weights

        if any(note.pin for note in piece.notes):
            raise InputError(f"pinned notes need --policy {NEURAL}, not {settings.policy}")
        earlier = linking_of(piece, notes) if can_resume(piece) else None
        linking = connect.link(
            texture, contigs, weights.load(settings.policy), settings.stop, earlier
        )
    for note, voice, step, confidence in zip(
        notes, linking.voices, linking.steps, linking.confidences, strict=True
    ):
        note.voice, note.step, note.confidence = voice, step, confidence
    streams = len(linking.order) < len(contigs) - 1 or settings.min_confidence > 0
    piece.separation = Separation(settings.policy, streams, linking.order, settings.use_staves)
    _place_grace_notes(piece, notes)


def linking_of(piece: Piece, notes: list[Note]) -> Linking:
    """The answer that a policy gave earlier, for `notes` in the texture's order."""
    return Linking(
        [note.voice for note in notes],
        [note.step for note in notes],
        piece.separation.order if piece.separation else [],
        [note.confidence for note in notes],
    )


def guidance_of(piece: Piece, notes: list[Note], settings: Settings) -> Guidance:
    """What the user has asked the policy to heed."""
    most = settings.voices or MAX_SIMULTANEOUS_NOTES
    for note in piece.notes:
        if note.pin > most:
            raise InputError(
                f"{_name(piece, note)} is pinned to voice {note.pin}; the last is {most}"
            )
    pins = {index: note.pin for index, note in enumerate(notes) if note.pin}
    places = (
        [(note.staff or note.part, note.stem) for note in notes] if settings.use_staves else None
    )
    return Guidance(settings.voices, pins, places, lambda index: _name(piece, notes[index]))


def can_resume(piece: Piece) -> bool:
    """Whether a paper's policy stopped early here. TSV names no policy, and keeps no order."""
    earlier = piece.separation
    if earlier is None or not earlier.streams or not earlier.policy:
        return False
    return not Settings(earlier.policy).is_neural


def _name(piece: Piece, note: Note) -> str:
    bar, ticks = meter.Bars(piece).locate(note.onset)
    return f"pitch {note.pitch} in bar {bar} at beat {ticks / piece.ticks_per_quarter:g}"


def _double_shared_notes(piece: Piece, settings: Settings) -> Settings:
    """Open a closed score. The settings come back with the number of voices fixed."""
    from contigtools.separation.neural.doubling import shared_notes

    texture, notes = observe(piece)
    voices, shared = shared_notes(texture, settings.voices, settings.model_file)
    closed_score.double(piece, (notes[index] for index in shared))
    closed_score.share_words(piece)
    return replace(settings, voices=voices)


def _mark(notes: list[Note], contigs: list[Contig]) -> None:
    for number in range(len(contigs), 0, -1):  # backwards, so that a held note keeps its first
        for fragment, indices in enumerate(contigs[number - 1].fragments, 1):
            for index in indices:
                note = notes[index]
                note.contig = number
                note.fragment = fragment


def _place_grace_notes(piece: Piece, notes: list[Note]) -> None:
    """Put each grace note with the note that it leads into: the nearest in pitch to start next."""
    if len(notes) == len(piece.notes):
        return
    graces = sorted(
        (note for note in piece.notes if not note.duration),
        key=lambda note: (note.onset, -note.grace_order),
    )
    starting: dict[int, list[Note]] = {}
    for note in notes:
        starting.setdefault(note.onset, []).append(note)
    onsets = sorted(starting)
    separated = piece.separation is not None
    for onset, group in groupby(graces, key=lambda note: note.onset):
        if onsets:
            targets = starting[onsets[min(bisect_left(onsets, onset), len(onsets) - 1)]]
        else:
            targets = [Note(onset, 0, 0, contig=1, fragment=1, voice=int(separated))]
        for _, struck_together in groupby(group, key=lambda note: note.grace_order):
            chord = sorted(struck_together, key=lambda note: -note.pitch)
            for grace in chord:
                target = min(targets, key=lambda note: abs(note.pitch - grace.pitch))
                grace.contig, grace.fragment = target.contig, target.fragment
                is_stream = piece.separation is None or piece.separation.streams
                grace.voice = target.voice if is_stream else grace.pin or target.voice
                grace.step, grace.confidence = 0, None
            targets = chord  # a run of grace notes stays together
