"""Two ways of measuring a policy on a corpus: ours, and the one that the paper probably used."""

from statistics import fmean

from contigtools.metrics.counts import Counts, count
from contigtools.metrics.evaluation import evaluate
from contigtools.pipeline.policies import load_policy
from contigtools.separation.contigs import cut
from contigtools.separation.paper.connect import link
from contigtools.separation.texture import Texture
from tests.tools.shortcuts import separated

MEASURES = ("cc", "recall", "precision", "s_o", "s_u", "f1", "accuracy")


def blind(piece, policy, stop):
    """What `connect | vsep-eval` gives: the counts, and whether each connection was right."""
    piece = separated(piece, policy, stop=stop)
    evaluation = evaluate(piece, piece.recorded)
    return evaluation.counts, evaluation.connections


def unisons_in_spine_order(piece, policy, stop):
    """Not blind: equal pitches keep the order of their spines, which is the answer.

    No two notes are interchangeable, and a held note counts once in each of its contigs.
    """
    notes = sorted(piece.notes, key=lambda note: (note.onset, -note.pitch, note.part))
    parts = [note.part for note in notes]
    times = [note.onset for note in notes], [note.onset + note.duration for note in notes]
    heights = [note.pitch * (max(parts) + 1) - note.part for note in notes]
    contigs = cut(Texture(piece.ticks_per_quarter, *times, heights))
    texture = Texture(piece.ticks_per_quarter, *times, [note.pitch for note in notes])
    linking = link(texture, contigs, load_policy(policy).weights, stop)

    pieces_of_notes = [
        (number, note)
        for number, contig in enumerate(contigs)
        for fragment in contig.fragments
        for note in fragment
    ]
    counts = count(
        pieces_of_notes,
        [parts[note] for _, note in pieces_of_notes],
        [linking.voices[note] for _, note in pieces_of_notes],
    )
    latest, failed = {}, set()
    for voice, part, step in zip(linking.voices, parts, linking.steps):
        if latest.get(voice, part) != part:
            failed.add(step)
        latest[voice] = part
    connections = [step not in failed for step in range(1, len(linking.order) + 1)]
    counts.connections, counts.right_connections = len(connections), sum(connections)
    return counts, connections


def pooled(counts):
    total = sum(counts, Counts())
    return {measure: getattr(total, measure) for measure in MEASURES}


def mean_over_pieces(counts):
    scores = {m: [s for c in counts if (s := getattr(c, m)) is not None] for m in MEASURES}
    return {measure: fmean(values) if values else None for measure, values in scores.items()}
