"""The game between a generator, a discriminator for realism and one for the group.

A row is its amounts, followed by one indicator for each category of each categorical feature.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from fairstudy.mitigation.deep.layers import Layers, forward, initial

_BATCH, _NOISE, _WIDTH = 128, 16, 64
_ADAM = optax.scale_by_adam(b1=0.5, b2=0.99)
_PACES = 0.003, 0.015, 0.015  # the two discriminators must keep up with the generator
_TEMPERATURE = 0.5  # of the softmax that stands in for a drawn category in the gradient
# The penalties on the discriminators' slopes. Without them the generator collapses.
_SMOOTH_REALISM, _SMOOTH_TELLING = 2.0, 1.0
# Shares of the steps. Until the first, only realism counts. The players never quite settle, so the
# rows that are kept come from all the steps after the second.
_WARM_UP, _HARVEST = 0.6, 0.8
_activation = partial(jax.nn.leaky_relu, negative_slope=0.2)


class Rows(NamedTuple):
    amounts: np.ndarray  # each about standard normal
    codes: np.ndarray  # each categorical feature's, from 0
    group: np.ndarray


class _Layout(NamedTuple):
    amounts: int
    sizes: tuple[int, ...]  # each categorical feature's number of categories


def imitate(real: Rows, weight: float, steps: int, seed: int) -> Rows:
    """As many made-up rows as real ones, or all that the last steps make. `weight` is λ."""
    rng, count, sizes = np.random.default_rng(seed), len(real.group), real.codes.max(axis=0) + 1
    layout = _Layout(real.amounts.shape[1], tuple(sizes.tolist()))
    starts, width = np.cumsum(sizes) - sizes, layout.amounts + sizes.sum()
    groups = np.eye(real.group.max() + 1, dtype=np.float32)

    def batch(rows: np.ndarray) -> list[Any]:
        """The real rows, their groups, and the generator's two kinds of random draws."""
        indicators = np.zeros((_BATCH, sizes.sum()), np.float32)
        np.put_along_axis(indicators, starts + real.codes[rows], 1, axis=1)
        return [
            np.hstack([real.amounts[rows], indicators], dtype=np.float32),
            groups[real.group[rows]],
            rng.standard_normal((_BATCH, _NOISE + layout.amounts), np.float32),
            rng.random(indicators.shape, np.float32),
        ]

    generator = initial([_NOISE + layout.amounts + len(groups), _WIDTH, _WIDTH, width], rng)
    _, last_biases = generator[-1]  # so that each category starts as common as it really is
    last_biases[layout.amounts :] = np.log(np.bincount((starts + real.codes).ravel()) / count)
    realism = initial([width + len(groups), _WIDTH, _WIDTH, 1], rng)
    players = generator, realism, initial([width, _WIDTH, len(groups)], rng)
    state = players, jax.jit(_ADAM.init)(players)

    late = rng.permutation(np.arange(int(_HARVEST * steps), steps))
    kept, of_groups = [], []
    for step, taken in enumerate(np.bincount(np.resize(late, count), minlength=steps)):
        rows, done = rng.integers(count, size=_BATCH), step / steps
        fairness = float(weight) if done >= _WARM_UP else 0.0
        state, made = _step(state, batch(rows), fairness, 1 - 0.9 * done, layout)
        if taken:
            kept.append(np.asarray(made)[:taken].copy())
            of_groups.append(real.group[rows[:taken]])
    amounts, *blocks = np.split(np.vstack(kept), layout.amounts + starts, axis=1)
    codes = np.column_stack([block.argmax(axis=1) for block in blocks])
    return Rows(amounts, codes, np.concatenate(of_groups))


def _generate(generator: Layers, group: Any, noise: Any, uniform: Any, layout: _Layout) -> Any:
    """Categories are really drawn, and the gradient is that of a softmax (Gumbel's trick)."""
    outputs = forward(generator, jnp.hstack([noise, group]), _activation)
    gumbel = -jnp.log(-jnp.log(uniform.clip(1e-10)))
    logits = (outputs[:, layout.amounts :] + gumbel).T / _TEMPERATURE
    feature = np.repeat(np.arange(len(layout.sizes)), layout.sizes)

    def over_its_feature(reduce: Callable, values: Any) -> Any:
        return reduce(values, feature, len(layout.sizes))[feature]

    behind = logits - over_its_feature(jax.ops.segment_max, jax.lax.stop_gradient(logits))
    soft = jnp.exp(behind) / over_its_feature(jax.ops.segment_sum, jnp.exp(behind))
    drawn = soft + jax.lax.stop_gradient((behind > -1e-5) - soft)
    return jnp.hstack([outputs[:, : layout.amounts], drawn.T])


def _roughness(function: Callable, rows: Any) -> Any:
    """The mean squared slope of a function that has a value for each row."""
    return (jax.grad(lambda it: function(it).sum())(rows) ** 2).sum(axis=1).mean()


@partial(jax.jit, static_argnames="layout")
def _step(state: Any, batch: list[Any], fairness: float, pace: float, layout: _Layout) -> Any:
    players, moments = state
    real, group, noise, uniform = batch

    def realness(realism: Layers, rows: Any) -> Any:
        return forward(realism, jnp.hstack([rows, group]), _activation)

    def mistakes(teller: Layers, answers: Any, rows: Any) -> Any:
        return optax.softmax_cross_entropy(forward(teller, rows, _activation), answers)

    def of_generator(generator: Layers) -> tuple[Any, Any]:
        """It wants each row's group to be guessed no differently from any other's."""
        made = _generate(generator, group, noise, uniform, layout)
        shares = jnp.broadcast_to(group.mean(axis=0), group.shape)
        unreal = jax.nn.softplus(-realness(players[1], made)).mean()
        return unreal + fairness * mistakes(players[2], shares, made).mean(), made

    def of_discriminators(realism: Layers, teller: Layers, made: Any) -> Any:
        judge, guess = partial(realness, realism), partial(mistakes, teller, group)
        fooled = jax.nn.softplus(-judge(real)) + jax.nn.softplus(judge(made))
        rough = _SMOOTH_REALISM * _roughness(judge, real) + _SMOOTH_TELLING * _roughness(
            guess, made
        )
        return fooled.mean() + guess(made).mean() + rough

    gradient, made = jax.grad(of_generator, has_aux=True)(players[0])
    gradients = gradient, *jax.grad(of_discriminators, (0, 1))(*players[1:], made)
    moves, moments = _ADAM.update(gradients, moments)
    moved = tuple(
        optax.tree.add_scale(player, -pace * own_pace, move)
        for player, own_pace, move in zip(players, _PACES, moves, strict=True)
    )
    return (moved, moments), made
