"""What each mitigation does at each strength: its effects, its frontier, and who pays."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from fairstudy.config.levels import NO_MITIGATION
from fairstudy.metrics.catalogue import PERFORMANCE
from fairstudy.study.effects import effect_frame, effect_row
from fairstudy.study.evidence import SMALL, Evidence
from fairstudy.study.tally import FACTORS

# By criterion: the gap that it closes, and the rate of which each group would rather have more.
TARGETS = {
    "parity": ("spd", "selection_rate"),
    "opportunity": ("tpr_difference", "tpr"),
    "odds": ("equalised_odds", "tpr"),
}


def claims(configurations: pd.DataFrame, reported: Sequence[str]) -> list[tuple[pd.DataFrame, str]]:
    """What is tested: each mitigation at each strength, on its own gap and on the usual metrics."""
    mitigated = configurations[configurations["mitigation"] != NO_MITIGATION]
    return [
        (rows, metric)
        for _, rows in mitigated.groupby(["mitigation", "strength"], sort=False)
        for metric in dict.fromkeys(
            [TARGETS[rows["criterion"].iloc[0]][0], *reported, *PERFORMANCE]
        )
    ]


def mitigation_effects(evidence: Evidence, reported: Sequence[str]) -> pd.DataFrame:
    """Each against the same pipeline without it, averaged over the pipelines that it ran in."""
    twin, found = _twins(evidence), []
    for rows, metric in claims(evidence.configurations, reported):
        distance, first = evidence.distance(metric), rows.iloc[0]
        loss = (distance[rows.index] - distance[twin[rows.index]]).mean(axis=0)
        row = effect_row(evidence, "mitigation", first["mitigation"], NO_MITIGATION, metric, loss)
        needs = rows["attribute_at_decision"].all()
        found.append(row | {"strength": first["strength"], "attribute_at_decision": needs})
    return effect_frame(found)


def frontier(evidence: Evidence) -> pd.DataFrame:
    """One row per configuration. Its intervals are not adjusted.

    A pipeline *levels down* if the gap narrows, the side ahead surely loses, and none gains.
    """
    columns: dict[str, np.ndarray] = {}
    for name in *PERFORMANCE, "di", *(gap for gap, _ in TARGETS.values()):
        value, low, high = evidence.interval(evidence.value(name), adjusted=False)
        columns |= {name: value, f"{name}_low": low, f"{name}_high": high}
    twin, levelled = _twins(evidence), {}
    for name in "selection_rate", "tpr", "accuracy":
        rates = evidence.rates(name)
        change, _, high = evidence.interval(rates - rates[twin], adjusted=False)
        for place, side in enumerate(("group", "reference")):
            columns[f"{side}_{name}"] = rates[:, place, 0]
            columns[f"{side}_{name}_change"] = change[:, place]
        ahead, each = rates[twin, :, 0].argmax(axis=1), np.arange(len(twin))
        loses = high[each, ahead] < 0
        gain = change[each, 1 - ahead]
        levelled[name] = loses & (gain < SMALL) & (gain - change[each, ahead] >= SMALL)
    criteria = evidence.configurations["criterion"]
    down = [levelled[TARGETS[criterion][1]][at] for at, criterion in enumerate(criteria)]
    return pd.concat([evidence.configurations, pd.DataFrame(columns)], axis=1).assign(
        levels_down=down
    )


def _twins(evidence: Evidence) -> np.ndarray:
    """For each configuration, the place of the same one without mitigation."""
    table = evidence.configurations
    plain = table.loc[table["mitigation"] == NO_MITIGATION, FACTORS].reset_index()
    return table[FACTORS].merge(plain, how="left")["index"].to_numpy()
