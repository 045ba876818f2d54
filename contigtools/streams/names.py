"""What a file is called in results, which must not tell where it lies on the user's machine."""

from collections import Counter
from collections.abc import Sequence
from itertools import count
from pathlib import PurePath


def names_of(paths: Sequence[str]) -> dict[str, str]:
    """A relative path as it is; of an absolute one, the shortest end that no other name has."""
    names = {path: "stdin" if path == "-" else path for path in paths}
    steps = {path: PurePath(path).parts[1:] for path in names if PurePath(path).anchor}
    for length in count(1):
        names |= {path: "/".join(parts[-length:]) or path for path, parts in steps.items()}
        uses = Counter(names.values())
        steps = {p: parts for p, parts in steps.items() if uses[names[p]] > 1 and parts[:-length]}
        if not steps:
            break
    return names


def name_of(path: str) -> str:
    return names_of([path])[path]


def shared_folders(first: str, second: str) -> int:
    """How many folders two names have in common, counted from the file upwards."""
    pairs = zip(PurePath(first).parts[-2::-1], PurePath(second).parts[-2::-1], strict=False)
    return [*(one == other for one, other in pairs), False].index(False)
