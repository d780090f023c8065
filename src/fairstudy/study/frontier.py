"""What each mitigation does at each strength: its effects, its frontier, and who pays."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from fairstudy.config.levels import NO_MITIGATION
from fairstudy.metrics.catalogue import PERFORMANCE
from fairstudy.study.effects import Change
from fairstudy.study.evidence import SMALL, Evidence
from fairstudy.study.tally import FACTORS

# By criterion: the gap that it closes, and the rate of which each group would rather have more.
TARGETS = {
    "parity": ("spd", "selection_rate"),
    "opportunity": ("tpr_difference", "tpr"),
    "odds": ("equalised_odds", "tpr"),
}


def mitigation_changes(evidence: Evidence, reported: Sequence[str]) -> Iterator[Change]:
    """Each against the same pipeline without it, averaged over the pipelines that it ran in.

    A method's first change is in the gap that it targets. All of those are one family.
    """
    table, twin = evidence.configurations, twins(evidence)
    mitigated = table[table["mitigation"] != NO_MITIGATION]
    for (name, strength), rows in mitigated.groupby(["mitigation", "strength"], sort=False):
        target = TARGETS[rows["criterion"].iloc[0]][0]
        more = {"strength": strength, "attribute_at_decision": rows["attribute_at_decision"].all()}
        for metric in dict.fromkeys([target, *reported, *PERFORMANCE, "auc"]):
            distance = evidence.distance(metric)
            loss = (distance[rows.index] - distance[twin[rows.index]]).mean(axis=0)
            family = "targeted gap" if metric == target else metric
            yield Change(evidence, "mitigation", name, NO_MITIGATION, metric, loss, family, more)


def frontier(evidence: Evidence) -> pd.DataFrame:
    """One row per configuration. Its intervals are not adjusted.

    A pipeline *levels down* if the gap narrows, the side ahead surely loses, and none gains.
    """
    columns: dict[str, np.ndarray] = {}
    for name in *PERFORMANCE, "auc", "di", *(gap for gap, _ in TARGETS.values()):
        value, low, high = evidence.interval(evidence.value(name))
        columns |= {name: value, f"{name}_low": low, f"{name}_high": high}
    twin, levelled = twins(evidence), {}
    for name in "selection_rate", "tpr", "accuracy":
        rates = evidence.rates(name)
        change, _, high = evidence.interval(rates - rates[twin])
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


def twins(evidence: Evidence) -> np.ndarray:
    """For each configuration, the place of the same one without mitigation."""
    table = evidence.configurations
    plain = table.loc[table["mitigation"] == NO_MITIGATION, FACTORS].reset_index()
    return table[FACTORS].merge(plain, how="left")["index"].to_numpy()
