"""Finds test pieces whose music is also among the training pieces, under any name and in any key.

python -m tests.tools.twins CORPUS
"""

import sys
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path

import contigtools
from contigtools.streams.folders import scores_under

STEPS = 12  # of the outer voices in a figure: too many to agree by chance
LEAST_SHARE = 0.3  # of a test piece's figures


def figures(file):
    """Each stretch of the outer voices, by intervals alone."""
    chords = defaultdict(list)
    for note in next(contigtools.read(file)).notes:
        chords[note.onset].append(note.pitch)
    outer = [(min(chords[onset]), max(chords[onset])) for onset in sorted(chords)]
    steps = [(low - before, high - low) for (before, _), (low, high) in pairwise(outer)]
    return {hash(tuple(steps[at : at + STEPS])) for at in range(len(steps) - STEPS)}


def twins(training, testing):
    """Pairs of a test file and a training file, with the share of figures in common."""
    sought = {file: figures(file) for file in testing}
    holders = defaultdict(list)
    for file, own in sought.items():
        for figure in own:
            holders[figure].append(file)
    for trained in training:
        shared = Counter(file for figure in figures(trained) for file in holders.get(figure, ()))
        for file, count in shared.items():
            if count >= LEAST_SHARE * len(sought[file]):
                yield file, trained, count / len(sought[file])


def scores(folder):
    return [folder / file for file in scores_under(folder) if file.suffix != ".tsv"]


if __name__ == "__main__":
    corpus = Path(sys.argv[1])
    found = list(twins(scores(corpus / "train"), scores(corpus / "test")))
    for tested, trained, share in found:
        print(f"{tested}\t{trained}\t{share:.0%}")
    sys.exit(bool(found))
