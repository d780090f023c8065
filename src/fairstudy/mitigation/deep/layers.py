"""Fully connected networks, as lists of weights and biases."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

Layers = list[tuple[Any, Any]]


def initial(widths: Sequence[int], rng: np.random.Generator) -> Layers:
    return [
        (
            rng.normal(0, inputs**-0.5, (inputs, outputs)).astype(np.float32),
            np.zeros(outputs, np.float32),
        )
        for inputs, outputs in pairwise(widths)
    ]


def forward(layers: Layers, rows: Any, activation: Callable) -> Any:
    """The last layer's outputs, with no activation."""
    *hidden, (last_weights, last_biases) = layers
    for weights, biases in hidden:
        rows = activation(rows @ weights + biases)
    return rows @ last_weights + last_biases
