"""Weights of the features: the three sets of the paper's Table 1, and files of others."""

from __future__ import annotations

import os
from contextlib import suppress
from functools import cache

from contigtools.errors import InputError
from contigtools.separation.paper.features import FEATURES

Weights = tuple[float, ...]  # in the order of FEATURES

FORMAT = 1  # the version of the weights file

_MAX_BYTES = 2**16
_MAX_WEIGHT = 1000  # only the ratios matter
_LAYOUT = "a weights file has the columns feature and weight, and rows like: avg_pitch<TAB>0.25"


def _weights(**given: float) -> Weights:
    return tuple(given.get(feature, 0.0) for feature in FEATURES)


PUBLISHED = {
    "ga1": _weights(
        increase=0.004,
        increase_one=0.004,
        increase_equal=0.137,
        decrease=0.013,
        decrease_one=0.019,
        decrease_equal=0.112,
        difference_nb_voices=0.009,
        maximal_voices=0.026,
        minimal_voices=0.007,
        maximal_sim_notes=0.007,
        crossed_voices=0.009,
        no_crossed_voices=0.248,
        extreme_pitch=0.090,
        avg_pitch_right=0.117,
        avg_pitch_left=0.023,
        avg_pitch=0.041,
        extreme_dur=0.007,
        avg_dur_right=0.048,
        avg_dur_left=0.006,
        avg_dur=0.073,
    ),
    "simcw": _weights(maximal_voices=0.5, no_crossed_voices=0.25, extreme_pitch=0.25),
    "simims": _weights(
        increase_equal=0.25, minimal_voices=0.25, no_crossed_voices=0.25, extreme_pitch=0.25
    ),
}


def load(name_or_path: str) -> Weights:
    """A published set by its name, or else a weights file."""
    if name_or_path.lower() in PUBLISHED:
        return PUBLISHED[name_or_path.lower()]
    try:
        return (_read if os.path.isfile(name_or_path) else _read_once)(name_or_path)
    except (FileNotFoundError, IsADirectoryError):
        raise InputError(
            f"no policy or file named {name_or_path!r}: a policy is neural, {', '.join(PUBLISHED)},"
            " a weights file or a model file"
        ) from None
    except InputError as error:
        raise InputError(error.cause, error.line, name_or_path) from None


@cache
def _read_once(path: str) -> Weights:
    """For a pipe, as in `--policy <(vsep-train ...)`."""
    return _read(path)


def _read(path: str) -> Weights:
    from contigtools.formats.tsv.sheet import read_sheet

    with open(path, "rb") as file:
        data = file.read(_MAX_BYTES + 1)
    if len(data) > _MAX_BYTES:
        raise InputError(f"too large; {_LAYOUT}")
    try:
        header, rows, _ = read_sheet(data, ("feature", "weight"))
    except InputError as error:
        raise InputError(f"{error.cause}; {_LAYOUT}", error.line) from None
    names = [name.lower() for name in header]
    if names.count("feature") != 1 or names.count("weight") != 1:
        raise InputError(_LAYOUT)
    given: dict[str, float] = {}
    for line, cells in rows:
        row = dict(zip(names, cells, strict=True))
        if row.get("format", "") not in ("", str(FORMAT), f"{FORMAT}.0"):
            raise InputError(f"format is {row['format'][:20]!r}; this release reads {FORMAT}", line)
        feature = row["feature"].lower().removesuffix("(i)").removesuffix("(c)")
        if feature not in FEATURES:
            cause = f"unknown feature {row['feature'][:40]!r}; they are {', '.join(FEATURES)}"
            raise InputError(cause, line)
        if feature in given:
            raise InputError(f"{feature} is given twice", line)
        given[feature] = _weight(row["weight"], line)
    if not any(given.values()):
        raise InputError(f"no weight is above 0; {_LAYOUT}")
    return _weights(**given)


def _weight(cell: str, line: int) -> float:
    with suppress(ValueError):
        weight = float(cell.replace(",", ".").removesuffix("%")) / (100 if "%" in cell else 1)
        if 0 <= weight <= _MAX_WEIGHT:
            return weight
    raise InputError(f"weight is {cell[:40]!r}; it must be a number from 0 to {_MAX_WEIGHT}", line)


def file_text(weights: Weights) -> str:
    """A weights file that reads back to the last bit."""
    rows = zip(FEATURES, weights, strict=True)
    return "feature\tweight\tformat\n" + "".join(f"{f}\t{w!r}\t{FORMAT}\n" for f, w in rows)
