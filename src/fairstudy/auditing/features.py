"""What the other columns say: proxies for the groups, and whether like people are treated alike."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from fairstudy.auditing.options import Options
from fairstudy.auditing.outcomes import UNKNOWN
from fairstudy.auditing.people import People
from fairstudy.core.errors import FairstudyError
from fairstudy.data import cells, kinds
from fairstudy.data.read import column
from fairstudy.metrics.information import proxy_strength
from fairstudy.metrics.rates import divide

NEIGHBOURS, SIMILAR = 5, 0.05
_SAMPLE, _QUERIES, _BINS = 20_000, 2_000, 10


def sample(size: int, most: int = _SAMPLE) -> np.ndarray:
    return np.sort(np.random.default_rng(0).choice(size, min(size, most), replace=False))


def proxies(
    table: pd.DataFrame, people: People, in_doubt: np.ndarray, options: Options
) -> pd.DataFrame:
    """Chance-corrected Cramér's V of each feature with each attribute, and with the label.

    Here and below, the decisions and outcomes of the rows `in_doubt` are not used.
    """
    used = [*options.decision, *options.score, *options.stages, options.amount, options.label]
    used += [options.weight, options.count, *options.sensitive]
    spoken_for = {cells.name_key(name) for name in used if name}
    others = [it for name, it in table.items() if cells.name_key(name) not in spoken_for]
    named = [column(table, name) for name in options.features]
    rows, found = sample(len(table)) if named or others else np.empty(0, int), []
    weight = np.ones(len(rows)) if people.weight is None else people.weight[rows]

    def association(codes: np.ndarray, target: np.ndarray, known: np.ndarray) -> float:
        return proxy_strength(codes[known], target[known], weight[known])

    for feature in named or others:
        kind = kinds.kind(feature)
        if not named and kind not in (kinds.NUMBER, kinds.CATEGORY):
            continue
        try:
            values = _values(feature.iloc[rows], options)
        except FairstudyError:
            if named:
                raise
            continue  # an ambiguous column that nobody asked about must not stop the audit
        if values.dtype.kind == "f":
            values = np.nan_to_num(np.ceil(pd.Series(values).rank(pct=True) * _BINS)).astype(int)
        truth = people.truth[rows]
        known = (truth != UNKNOWN) & ~np.isin(rows, in_doubt) & (not people.has_classes)
        with_label = association(values, truth, known)
        for attribute in people.attributes:
            group = attribute.of_combination[people.combination[rows]]
            found.append(
                (attribute.name, feature.name, association(values, group, group >= 0), with_label)
            )
    frame = pd.DataFrame(found, columns=["attribute", "feature", "with_attribute", "with_label"])
    return frame.sort_values("with_attribute", ascending=False, ignore_index=True)


def _values(feature: pd.Series, options: Options) -> np.ndarray:
    """Floats for a column of numbers, and otherwise codes. A blank is a category here."""
    values, unread = cells.try_numbers(feature, options.missing, options.decimal)
    if unread.any() or len(np.unique(values)) <= 2:
        codes, names = pd.factorize(feature)
        return np.append(pd.factorize(names.map(cells.key))[0] + 1, 0)[codes]
    return values


def individual(
    table: pd.DataFrame, people: People, in_doubt: np.ndarray, options: Options
) -> Iterator[dict[str, Any]]:
    """Consistency, and fairness through awareness and unawareness: 1 is best for each."""
    sensitive = set(map(cells.name_key, options.sensitive))
    names = [name for name in options.features if cells.name_key(name) not in sensitive]
    features = pd.DataFrame({name: _values(column(table, name), options) for name in names})
    for rule in people.rules:
        if rule.is_matched or not names:
            continue
        decision = rule.decides[people.level]
        decided = np.setdiff1d(np.flatnonzero(decision < UNKNOWN), in_doubt, assume_unique=True)
        found = {
            "unawareness": _twins(
                features.iloc[decided], people.combination[decided], decision[decided]
            )
        }
        if len(decided) > NEIGHBOURS:
            rows = decided[sample(len(decided))]
            found |= _neighbours(features.iloc[rows], decision[rows])
        for metric, (value, basis) in found.items():
            shown = value if basis >= options.min_group else np.nan
            yield rule.keys | {"metric": metric, "value": shown, "based_on": int(basis)}


def _twins(
    features: pd.DataFrame, combination: np.ndarray, decision: np.ndarray
) -> tuple[float, int]:
    """Of the pairs who differ in nothing but their group, the share given one decision."""
    twin = features.groupby(list(features.columns), dropna=False).ngroup()

    def ordered(*keys: np.ndarray) -> int:
        return int((twin.groupby([twin, *keys]).size() ** 2).sum())

    across, alike = (
        ordered() - ordered(combination),
        ordered(decision) - ordered(combination, decision),
    )
    return float(divide(np.array(alike), np.array(across))), across // 2


def _neighbours(features: pd.DataFrame, decision: np.ndarray) -> dict[str, tuple[float, int]]:
    """By Gower's distance: the mean over features of |difference| ÷ range, or of being unequal."""
    queries = sample(len(features), _QUERIES)
    distance = np.zeros((len(queries), len(features)), np.float32)
    for _, feature in features.items():
        if feature.dtype.kind == "f":
            scaled = feature.fillna(feature.median()) / (feature.max() - feature.min())
            values = (scaled - scaled.min()).to_numpy(np.float32)
            distance += abs(values[queries, None] - values)
        else:
            distance += feature.to_numpy()[queries, None] != feature.to_numpy()
    distance[np.arange(len(queries)), queries] = np.inf  # nobody is their own neighbour
    nearest = np.argpartition(distance, NEIGHBOURS - 1, axis=1)[:, :NEIGHBOURS]
    alike = decision[queries, None] == decision
    similar = distance <= SIMILAR * features.shape[1]
    return {
        "consistency": (np.take_along_axis(alike, nearest, axis=1).mean(), len(queries)),
        "awareness": (float(divide((alike & similar).sum(), similar.sum())), similar.sum()),
    }


def causal(
    table: pd.DataFrame, people: People, options: Options, model: Any
) -> Iterator[dict[str, Any]]:
    """The share of people whose decision flips when one sensitive value alone is changed."""
    inputs = getattr(
        model, "feature_names_in_", dict.fromkeys([*options.features, *options.sensitive])
    )
    rows = sample(len(table))
    given = pd.DataFrame({name: column(table, name).iloc[rows] for name in inputs})
    original, weight = np.asarray(model.predict(given)), people.weight
    for attribute in people.attributes[: len(options.sensitive)]:
        changed = [name for name in given if cells.name_key(name) == cells.name_key(attribute.name)]
        group, flipped = attribute.of_combination[people.combination], np.zeros(len(rows), bool)
        for number in range(len(attribute.groups)):
            member = np.argmax(group == number)
            value = column(table, attribute.name).iloc[np.full(len(rows), member)]
            other = given.assign(**dict.fromkeys(changed, value.array))
            flipped |= (np.asarray(model.predict(other)) != original) & (group[rows] != number)
        share = np.average(flipped, weights=None if weight is None else weight[rows])
        keys = dict.fromkeys(people.rules[0].keys)
        keys |= {"metric": "causal_discrimination", "attribute": attribute.name}
        yield keys | {"value": float(share), "based_on": len(rows)}
