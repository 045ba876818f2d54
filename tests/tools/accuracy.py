"""Measure the default policy on the test corpora: the tables and the plot of docs/results.md."""

import argparse
from pathlib import Path

import numpy as np

import contigtools
from contigtools.metrics.counts import Counts
from contigtools.metrics.evaluation import evaluate
from contigtools.music.piece import reading_order
from contigtools.pictures.chart import Chart, draw

SCORES = ("wtc-ii", "quartets", "chorales", "choirs", "ensembles")
CONFIDENCE_BINS = (0, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)


def closed_score(file):
    """The piece with identical notes merged into one, and no parts."""
    piece = next(contigtools.read(file))
    piece.notes = list({reading_order(note): note for note in piece.notes}.values())
    for note in piece.notes:
        note.part = note.staff = note.stem = 0
    return piece


def pooled(results, references=None):
    references = references or [None] * len(results)
    return sum(map(contigtools.evaluate, results, references), Counts())


def separated(files, **options):
    return [contigtools.separate(file, **options) for file in files]


def cells(counts, *measures):
    return " / ".join(
        f"{100 * getattr(counts, name):.2f}" for name in measures or ("f1", "accuracy")
    )


def row(*items):
    print("| " + " | ".join(map(str, items)) + " |", flush=True)


def table(title, *columns):
    print(f"\n{title}\n")
    row("", *columns)
    row(*["---"] * (len(columns) + 1))


def right_counts(results, parts):
    right = sum(max(result.voices) == count for result, count in zip(results, parts))
    return f"{right} of {len(results)}"


def reliability(results):
    """Each bin's mean confidence, and the share of its links that are right."""
    links = []
    for result in results:
        wrong = {link.after for link in evaluate(result.piece, result.separation).wrong_links}
        links += [(p, at not in wrong) for at, p in enumerate(result.confidences) if p is not None]
    links = np.array(links)
    bins = np.digitize(links[:, 0], CONFIDENCE_BINS)
    return [tuple(links[bins == b].mean(0)) for b in np.unique(bins) if np.sum(bins == b) >= 30]


def measure_scores(corpus, policy):
    files = {name: sorted((corpus / "test" / name).glob("*.krn")) for name in SCORES}
    mono = {name: separated(files[name], policy=policy, mono=True) for name in SCORES}
    written = {name: separated(files[name], policy=policy) for name in SCORES}
    table("F1 / accuracy", *SCORES)
    row("`neural`, `--mono`", *(cells(pooled(mono[name])) for name in SCORES))
    row("`neural`, as written", *(cells(pooled(written[name])) for name in SCORES))
    row(
        "`ga1`, `--mono`",
        *(cells(pooled(separated(f, policy="ga1", mono=True))) for f in files.values()),
    )
    parts = {name: [len({n.part for n in r.notes}) for r in written[name]] for name in SCORES}
    row("right voice count, as written", *(right_counts(written[n], parts[n]) for n in SCORES))
    row("right voice count, `--mono`", *(right_counts(mono[n], parts[n]) for n in SCORES))
    row("false fifths, `--mono`", *(pooled(mono[name]).false_fifths for name in SCORES))

    table("Precision / recall, with `--mono`", *SCORES)
    for option, value in (("stop", 0.75), ("min_confidence", 0.9), ("min_confidence", 0.99)):
        runs = (separated(f, policy=policy, mono=True, **{option: value}) for f in files.values())
        label = f"`--{option.replace('_', '-')} {value}`"
        row(label, *(cells(pooled(results), "precision", "recall") for results in runs))
    lines = {name: reliability(mono[name]) for name in SCORES} | {"ideal": [(0.2, 0.2), (1, 1)]}
    return Chart(
        "Reliability", "confidence", "share of links right", lines, (0.2, 1), (0.2, 1), True
    )


def measure_performances(corpus, policy):
    every = sorted((corpus / "test/performed").glob("*.mid"))
    sets = every, [file for file in every if file.stem.endswith("-1")]
    table("Performances: F1 / accuracy", *(f"{len(files)} files" for files in sets))
    truths = [[file.with_suffix(".truth.tsv") for file in files] for files in sets]
    runs = [separated(files, policy=policy) for files in sets]
    row("`neural`", *map(cells, map(pooled, runs, truths)))
    row("`ga1`", *(cells(pooled(separated(f, policy="ga1"), t)) for f, t in zip(sets, truths)))
    parts = [[len(set(np.loadtxt(t, skiprows=1, usecols=2))) for t in files] for files in truths]
    row("right voice count", *map(right_counts, runs, parts))


def measure_closed_scores(corpus, policy):
    table("Closed scores", "F1 / accuracy")
    chorales = sorted((corpus / "test/chorales").glob("*.krn"))
    for label, double in (("`--voices 4`", False), ("`--voices 4 --double`", True)):
        results = separated(map(closed_score, chorales), policy=policy, voices=4, double=double)
        row(f"merged chorales, {label}", cells(pooled(results, chorales)))
    fugues = sorted((corpus / "reading/keyboard-fugues").glob("*.musicxml"))
    truths = [corpus / "train/wtc-i" / f"{file.stem}.krn" for file in fugues]
    for label, use_staves in (("blind", False), ("`--use-staves`", True)):
        results = separated(fugues, policy=policy, use_staves=use_staves)
        row(f"keyboard fugues, {label}", cells(pooled(results, truths)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, required=True)
    parser.add_argument("--policy", default="neural")
    parser.add_argument("--plot", type=Path, required=True)
    arguments = parser.parse_args()
    arguments.plot.write_text(draw([measure_scores(arguments.corpus, arguments.policy)]))
    measure_performances(arguments.corpus, arguments.policy)
    measure_closed_scores(arguments.corpus, arguments.policy)
