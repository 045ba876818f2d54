"""Finds the policy that a name or a file stands for. Only that one's code is imported."""

import os

from contigtools.errors import InputError
from contigtools.separation.policy import DEFAULT_POLICY, PIANO_POLICY, Policy, names_a_model
from contigtools.streams.names import name_of


def load_policy(name: str = DEFAULT_POLICY, *, piano: bool = False) -> Policy:
    if piano or name == PIANO_POLICY:
        from contigtools.separation.piano.policy import PianoPolicy

        if name in (DEFAULT_POLICY, PIANO_POLICY):
            return PianoPolicy(PIANO_POLICY, None)
        if not names_a_model(name):
            raise InputError(f"--piano takes a model file as its policy, not {name}")
        return PianoPolicy(name, name)
    if names_a_model(name):
        from contigtools.separation.neural.policy import NeuralPolicy

        return NeuralPolicy(name_of(name), None if name == DEFAULT_POLICY else name)
    from contigtools.separation.paper.policy import PaperPolicy
    from contigtools.separation.paper.weights import PUBLISHED

    if name.lower() in PUBLISHED:
        return PaperPolicy(name, PUBLISHED[name.lower()])
    if not os.path.exists(name) or os.path.isdir(name):
        raise InputError(
            f"no policy or file named {name!r}: a policy is {DEFAULT_POLICY},"
            f" {', '.join(PUBLISHED)}, a weights file or a model file"
        )
    from contigtools.formats import weights

    with open(name, "rb") as file:
        data = file.read(weights.MAX_BYTES + 1)
    try:
        return PaperPolicy(name_of(name), weights.read(data))
    except InputError as error:
        raise InputError(error.cause, error.line, name) from None
