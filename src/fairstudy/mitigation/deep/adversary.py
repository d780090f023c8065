"""The game between a predictor, and an adversary that tells the group from its scores."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax.flatten_util import ravel_pytree

from fairstudy.mitigation.deep.layers import Layers, forward

_BATCH = 512
_PREDICTOR_PACE, _ADVERSARY_PACE = 0.01, 0.1  # the adversary must keep up with the predictor
_ADAM = optax.scale_by_adam(b1=0.5)  # with more momentum, the players circle each other
_ACTIVATIONS: dict[str, Callable] = {
    "identity": jnp.asarray,
    "logistic": jax.nn.sigmoid,
    "relu": jax.nn.relu,
    "tanh": jnp.tanh,
}


class Rules(NamedTuple):
    projection: float  # the share of the predictor's step toward helping the adversary that is cut
    alpha: float  # the weight of the adversary's loss
    ridge: list[np.ndarray]  # the L2 penalty on each layer's weights
    boundary: float  # the log odds above which a row is selected
    rate: float | None  # or else the share of the rows that is


def train(
    layers: Layers,
    activation: str,
    X: np.ndarray,
    label: np.ndarray,
    group: np.ndarray,
    told: np.ndarray,
    rules: Rules,
    steps: int,
    seed: int,
) -> Layers:
    """The predictor's layers after the game.

    `told` has two columns, and marks which of the adversary's two models judges each row, if any.
    """
    rng, groups = np.random.default_rng(seed), group.max() + 1
    counts = told.T @ np.eye(groups)[group] + 0.5
    adversary = {"sharpness": np.zeros(()), "slopes": np.zeros((2, groups)), "bias": np.log(counts)}
    players, rules = jax.tree.map(
        lambda it: np.asarray(it, np.float32), ((layers, adversary), rules)
    )
    state = players, jax.jit(_ADAM.init)(players)
    columns = [np.asarray(it, np.float32) for it in (X, label, np.eye(groups)[group], told)]
    for step in range(steps):
        rows = rng.integers(len(X), size=_BATCH)
        state = _step(state, [it[rows] for it in columns], rules, 1 - step / steps, activation)
    return jax.tree.map(np.array, state[0][0])


def direction(own: Any, adversarys: Any, projection: float, alpha: float) -> Any:
    """The predictor's gradient in the game, from those of its own loss and of the adversary's."""
    along = (own @ adversarys) / (adversarys @ adversarys + 1e-20)
    return own - (projection * along + alpha) * adversarys


@partial(jax.jit, static_argnames="activation")
def _step(state: Any, batch: list[Any], rules: Rules, pace: float, activation: str) -> Any:
    (layers, adversary), moments = state
    X, label, group, told = batch

    def losses(layers: Layers, adversary: dict[str, Any]) -> tuple[Any, Any]:
        margin = forward(layers, X, _ACTIVATIONS[activation])[:, 0]
        penalty = sum((it * w**2).sum() for it, (w, _) in zip(rules.ridge, layers, strict=True))
        own = optax.sigmoid_binary_cross_entropy(margin, label).mean() + penalty / 2
        boundary = rules.boundary if rules.rate is None else jnp.quantile(margin, 1 - rules.rate)
        seen = jax.nn.sigmoid((1 + jnp.abs(adversary["sharpness"])) * (margin - boundary))
        guess = (seen[:, None] - 0.5) * (told @ adversary["slopes"]) + told @ adversary["bias"]
        judged = told.sum(axis=1)
        return own, optax.softmax_cross_entropy(guess, group) @ judged / (judged.sum() + 1)

    _, gradients_of = jax.vjp(losses, layers, adversary)
    own, unravel = ravel_pytree(gradients_of((1.0, 0.0))[0])
    through_scores, of_adversary = gradients_of((0.0, 1.0))
    of_layers = direction(own, ravel_pytree(through_scores)[0], rules.projection, rules.alpha)
    moves, moments = _ADAM.update((unravel(of_layers), of_adversary), moments)
    layers = optax.tree.add_scale(layers, -pace * _PREDICTOR_PACE, moves[0])
    adversary = optax.tree.add_scale(adversary, -pace * _ADVERSARY_PACE, moves[1])
    return (layers, adversary), moments
