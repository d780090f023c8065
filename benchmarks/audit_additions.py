"""The part of audit_coverage.py for models, trends, amounts and controls.

A population has a reference and one other kind of people, from whom four groups are drawn. The
truth is the audit of 400,000 such people.
"""

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression, LogisticRegression

from fairstudy import audit

GROUPS, EVERYBODY = 4, 400_000
SHARED = {"sensitive": {"s": 0}, "higher_is": "favourable", "min_group": 1, "person": "none"}
SHARED |= {"control": ["x", "z", "job"], "codes": "job", "over": "on=quarter"}
MODELS = {"score": ["old", "new"], "threshold": 0.5, "label": "y", "favourable": True}
AMOUNT = {"amount": "amount", "label": "worth"}
QUARTERS = pd.date_range("2024-01-01", periods=4, freq="QS")
NEW_GAPS = "smd|adjusted|^mean|^median|^p[19]0|error"


def simulated(rng, other):
    """A direct effect, a proxy, a drift and a better challenger. The amount is skewed, like pay."""
    size = len(other)
    x, z, quarter = (
        rng.normal(size=size) - 0.6 * other,
        rng.random(size),
        rng.integers(4, size=size),
    )
    job = rng.binomial(2, np.where(other, 0.35, 0.55))
    merit = x + 0.4 * job - 0.4
    old = merit - other * (0.2 + 0.2 * quarter) + rng.normal(size=size)
    new = (merit + old) / 2 + rng.normal(0, 0.4, size)
    worth = np.exp(10 + 0.3 * merit + rng.normal(0, 0.3, size))
    table = {"x": x, "z": z, "job": job, "on": QUARTERS[quarter], "worth": worth}
    table |= {"old": 1 / (1 + np.exp(-old)), "new": 1 / (1 + np.exp(-new))}
    table["amount"] = worth * np.exp(rng.normal(-0.03 * other * quarter, 0.2))
    return pd.DataFrame(table | {"y": merit + rng.logistic(size=size) > 0})


def real(path):
    """Women against men in ACSIncome. The amount is their weekly hours, and the dates are dealt."""
    table = pd.read_parquet(path).sample(frac=1, random_state=0, ignore_index=True)
    first, truth = slice(20_000), table["PINCP"] == 1
    found = {"x": table["AGEP"], "z": table["SCHL"], "job": table["MAR"], "y": truth}
    for name, features in ("old", ["AGEP", "WKHP"]), ("new", ["AGEP", "WKHP", "SCHL"]):
        model = LogisticRegression(max_iter=1000).fit(table[features][first], truth[first])
        found[name] = model.predict_proba(table[features])[:, 1]
    features, hours = table[["AGEP", "SCHL", "PINCP"]], table["WKHP"]
    found |= {"amount": hours, "worth": LinearRegression().fit(features, hours).predict(features)}
    people = pd.DataFrame(found)
    men, women = (np.flatnonzero((table["SEX"] == it) & (table.index >= 20_000)) for it in (1, 2))

    def draw(rng, other):
        rows = np.where(other, rng.choice(women, len(other)), rng.choice(men, len(other)))
        return people.iloc[rows].assign(on=rng.choice(QUARTERS, len(other)))

    return draw


def estimates(people, **more):
    """Every new interval, under a name for its kind and a key for its true value."""
    found = []
    for kind, options in ("decisions", MODELS), ("amount", AMOUNT):
        used = people.drop(
            columns=["amount", "worth"] if options is MODELS else ["old", "new", "y"]
        )
        tables = audit(used, **SHARED | options | more).tables
        gaps = tables["gaps"].query("period == '(all)'")
        parts = tables["controls"][~tables["controls"]["part"].str.startswith("(")]
        frames = [
            gaps[gaps["metric"].str.contains(NEW_GAPS)],
            parts.assign(metric="control's part"),
        ]
        frames.append(tables["trend"].rename(columns={"change": "value"}))
        if options is MODELS:
            changes = tables["comparison"].rename(columns={"change": "value"})
            frames.append(changes.assign(metric=changes["metric"] + ", " + changes["basis"]))
        else:
            means = tables["groups"].query("period == '(all)' and group != '0'")
            ends = {"mean": "value", "mean_low": "low", "mean_high": "high"}
            frames.append(means.rename(columns=ends).assign(metric="mean"))
        found.append(pd.concat(frames).assign(name=lambda it, of=kind: f"{of}: " + it["metric"]))
    table = pd.concat(found, ignore_index=True).dropna(subset=["value", "low"])
    keys = table[["name", "model", "basis", "period", "part"]].fillna("").sum(axis=1)
    return table.assign(key=keys)


def covered(draw, size, reference, trials, repeats=False):
    """With `repeats`, rows are weighted, and each person has one to three equal rows."""
    rng, total = np.random.default_rng(0), GROUPS * size + reference
    other = np.arange(EVERYBODY) < EVERYBODY * GROUPS * size // total
    truth = estimates(draw(rng, other).assign(s=other * 1)).set_index("key")["value"]
    group, found = np.repeat(np.arange(GROUPS + 1), [reference] + [size] * GROUPS), []
    for _ in range(trials):
        people, more = draw(rng, group > 0).assign(s=group), {}
        if repeats:
            people = people.assign(id=range(total), w=rng.uniform(0.2, 3, total))
            people = people.iloc[np.repeat(range(total), rng.integers(1, 4, total))]
            more = {"person": "id", "weight": "w"}
        found.append(estimates(people, **more))
    table = pd.concat(found, ignore_index=True)
    true = table["key"].map(truth)
    holds = (table["low"] <= true) & (true <= table["high"])
    return 100 * holds.groupby(table["name"], sort=False).mean()


def additions(trials, acs=None):
    columns = {
        "30 and 300": covered(simulated, 30, 300, trials),
        "200 and 400, weights and persons": covered(simulated, 200, 400, trials, repeats=True),
    }
    if acs:
        columns["ACSIncome, 300 and 1,000"] = covered(real(acs), 300, 1000, trials)
    return pd.DataFrame(columns)
