"""How often an audit's intervals cover the truth, and how often it finds what is not there.

    python benchmarks/audit_coverage.py [coverage] [chance] [impact] [additions]
                                        [--acs ACS_INCOME.parquet] [--trials N]

Without names it runs all four parts. Given the ACSIncome table, `chance` audits real people whose
attribute is shuffled, and `additions` adds samples of real women and men. `--trials` sets the
samples of `additions`. All figures are percentages.
"""

import argparse

import numpy as np
import pandas as pd
from audit_additions import additions
from sklearn.linear_model import LogisticRegression

from fairstudy import audit

TRIALS, AUDITS = 500, 4
OPTIONS = {
    "score": "r",
    "higher_is": "favourable",
    "label": "y",
    "favourable": True,
    "sensitive": {"s": "a"},
}
# The sizes of group b and of the reference, how much lower b's scores are, and the threshold.
SCENARIOS = {
    "fair, 12 and 100": (12, 100, 0, 0.5),
    "fair, 12 and 100, 7% selected": (12, 100, 0, 0.85),
    "fair, 300 and 300": (300, 300, 0, 0.5),
    "biased, 12 and 100": (12, 100, 0.8, 0.5),
    "biased, 300 and 300": (300, 300, 0.8, 0.5),
    "biased, 300 and 300, weighted": (300, 300, 0.8, 0.5),
}
SIZES = {
    "12 and 100": [12, 100],
    "30 and 30": [30, 30],
    "five of 24": [24] * 5,
    "80 and 80": [80, 80],
    "300 and 300": [300, 300],
}
DECISIONS = {"score": "r", "higher_is": "favourable", "threshold": 0.5, "person": "none"}
LABELS = {"label": "y", "favourable": True}
INPUTS = {
    "decisions": {},
    "strata": {"by": "stratum"},
    "labels": LABELS,
    "labels, strata": LABELS | {"by": "stratum"},
    "repeated rows": LABELS | {"by": "stratum", "person": "id"},
}
# Each group's size and true selection rate.
BENCHMARKS = {
    "8 at 70%, 300 at 50%, 300 at 40%": ([8, 300, 300], [0.7, 0.5, 0.4]),
    "8, 300 and 300, all at 50%": ([8, 300, 300], [0.5, 0.5, 0.5]),
    "five of 8 and one of 300, all at 20%": ([8, 8, 8, 8, 8, 300], [0.2] * 6),
    "five of 300, four exactly on the bound": ([300] * 5, [0.5, 0.4, 0.4, 0.4, 0.4]),
}


def draw(rng, trials, small, large, shift):
    in_b = np.tile(np.arange(small + large) < small, trials)
    truth = rng.random(len(in_b)) < 0.5
    score = 1 / (1 + np.exp(shift * in_b - (truth - 0.5) - rng.normal(size=len(in_b))))
    columns = {"trial": np.repeat(np.arange(trials), small + large), "s": np.where(in_b, "b", "a")}
    return pd.DataFrame(columns | {"y": truth, "r": score, "w": rng.uniform(0.2, 3, len(in_b))})


def scenario(rng, weighted, small, large, shift, threshold):
    """Each stratum of one large audit is a trial: a fresh sample from a known population."""
    options = OPTIONS | {"threshold": threshold}
    scale = 2_000_000 // (small + large)
    everybody = draw(rng, 1, scale * small, scale * large, shift).drop(columns=["trial", "w"])
    truth = audit(everybody, **options).gaps.set_index("metric")["value"]
    if not shift:  # known exactly
        truth = truth.where(truth.index.str.endswith("_mean"), truth.round())
    options |= {"by": "trial", "weight": "w" if weighted else None}
    gaps = pd.concat(
        audit(draw(rng, TRIALS, small, large, shift), **options).gaps for _ in range(AUDITS)
    )
    gaps = gaps.query("by != '(all)' and metric != 'impact_ratio'").dropna(subset="value")
    true = gaps["metric"].map(truth)
    covered = ((gaps["low"] <= true) & (true <= gaps["high"])).groupby(gaps["metric"]).mean()
    row = {"covered": covered.mean(), "worst metric": covered.min()}
    if not shift:
        called = (gaps["p_value"] < 0.05).groupby(gaps["metric"]).mean()
        row["called real, worst metric"] = called.max()
    return {name: round(100 * value, 1) for name, value in row.items()} | {
        "which": covered.idxmin()
    }


def coverage():
    rng = np.random.default_rng(0)
    rows = {name: scenario(rng, "weighted" in name, *it) for name, it in SCENARIOS.items()}
    return pd.DataFrame(rows).T


def fair_people(rng, sizes):
    """Nothing about these people depends on their group."""
    group = np.repeat(np.arange(len(sizes)), sizes)
    truth = rng.random(len(group)) < 0.5
    score = 1 / (1 + np.exp(0.5 - truth - rng.normal(size=len(group))))
    stratum = rng.integers(2, size=len(group))
    return pd.DataFrame({"s": group, "y": truth, "r": score, "stratum": stratum})


def any_breach(rng, people, inputs):
    """Whether any metric breaches, for any group, pooled or in any stratum."""
    if "person" in inputs:  # the worst case: a person's one to five rows are all alike
        people = people.assign(id=range(len(people)))
        people = people.iloc[np.repeat(people["id"], rng.integers(1, 6, len(people)))]
    gaps = audit(people, sensitive="s", **DECISIONS | inputs).gaps
    return (gaps["verdict"] == "breach").any()


def chance_breaches(sample=fair_people):
    rng, rows = np.random.default_rng(0), {}
    for name, sizes in SIZES.items():
        rows[name] = {
            title: 100 * np.mean([any_breach(rng, sample(rng, sizes), it) for _ in range(TRIALS)])
            for title, it in INPUTS.items()
        }
    return pd.DataFrame(rows).T


def real_people(path):
    """Draws from ACSIncome, in groups dealt at random. A model fitted on others scores them."""
    table = pd.read_parquet(path).sample(frac=1, random_state=0)
    features, truth = table[["AGEP", "SCHL", "WKHP"]], table["PINCP"] == 1
    model = LogisticRegression(max_iter=1000).fit(features[:20_000], truth[:20_000])
    columns = {"y": truth, "r": model.predict_proba(features)[:, 1], "stratum": table["SEX"]}
    others = pd.DataFrame(columns)[20_000:]

    def sample(rng, sizes):
        group = np.repeat(np.arange(len(sizes)), sizes)
        return others.iloc[rng.choice(len(others), len(group), replace=False)].assign(s=group)

    return sample


def impact_coverage(rng, sizes, rates):
    """How often all printed intervals hold the true ratios, and how often a fair group breaches."""
    group, true = np.repeat(np.arange(len(sizes)), sizes), np.divide(rates, max(rates))
    covered, accused = [], []
    for _ in range(2 * TRIALS):
        people = pd.DataFrame({"s": group, "d": rng.random(len(group)) < np.take(rates, group)})
        gaps = audit(people, decision="d", favourable=True, sensitive="s").gaps
        gaps = gaps[gaps["metric"] == "impact_ratio"]
        ratio = true[gaps["group"].astype(int)]
        covered.append(((gaps["low_adjusted"] <= ratio) & (ratio <= gaps["high_adjusted"])).all())
        accused.append(((gaps["verdict"] == "breach") & (ratio >= 0.8)).any())
    return {"all covered": 100 * np.mean(covered), "false breach": 100 * np.mean(accused)}


def impact():
    rng = np.random.default_rng(0)
    return pd.DataFrame({name: impact_coverage(rng, *it) for name, it in BENCHMARKS.items()}).T


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--acs")
    parser.add_argument("--trials", type=int, default=400)
    given = parser.parse_args()
    parts = {
        "coverage": coverage,
        "chance": lambda: chance_breaches(real_people(given.acs) if given.acs else fair_people),
        "impact": impact,
        "additions": lambda: additions(given.trials, given.acs),
    }
    for name in given.parts or parts:
        print(f"{name}\n{parts[name]().round(1).to_string()}\n", flush=True)
