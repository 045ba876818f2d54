"""Logistic regression, for the models of confidence."""

import numpy as np

from contigtools.networks.layers import Floats
from contigtools.separation.neural.confidence import probabilities

NEWTON_STEPS = 25


def logistic_weights(inputs: Floats, outcomes: Floats, importance: Floats) -> Floats:
    """By Newton's method, under a standard normal prior. Each argument has a row a case."""
    fitted = np.zeros(inputs.shape[1])
    for _ in range(NEWTON_STEPS):
        expected = probabilities(fitted, inputs)
        curvature = (inputs.T * (importance * expected * (1 - expected))) @ inputs
        slope = inputs.T @ (importance * (outcomes - expected)) - fitted
        fitted += np.linalg.solve(curvature + np.eye(len(fitted)), slope)
    return fitted
