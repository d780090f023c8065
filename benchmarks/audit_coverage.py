"""How often an audit's intervals cover the truth, and how often it finds what is not there.

    python benchmarks/audit_coverage.py

Each stratum of one large audit is a trial: a fresh sample of two groups from a known population.
"""

import numpy as np
import pandas as pd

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


def draw(rng, trials, small, large, shift):
    in_b = np.tile(np.arange(small + large) < small, trials)
    truth = rng.random(len(in_b)) < 0.5
    score = 1 / (1 + np.exp(shift * in_b - (truth - 0.5) - rng.normal(size=len(in_b))))
    columns = {"trial": np.repeat(np.arange(trials), small + large), "s": np.where(in_b, "b", "a")}
    return pd.DataFrame(columns | {"y": truth, "r": score, "w": rng.uniform(0.2, 3, len(in_b))})


def scenario(rng, weighted, small, large, shift, threshold):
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


def false_breaches(rng, rates, size):
    """Audits of groups whose true impact ratio is at least 0.8, so that any breach is false."""
    group = np.repeat(np.arange(len(rates)), size)
    frames = (
        pd.DataFrame({"s": group, "d": rng.random(len(group)) < np.take(rates, group)})
        for _ in range(1000)
    )
    results = (audit(frame, decision="d", favourable=True, sensitive={"s": 0}) for frame in frames)
    return 100 * np.mean([(result.gaps["verdict"] == "breach").any() for result in results])


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    rows = {name: scenario(rng, "weighted" in name, *it) for name, it in SCENARIOS.items()}
    print(pd.DataFrame(rows).T.to_string())
    print(f"Five groups of 24, all at 30%: {false_breaches(rng, [0.3] * 5, 24):.1f}% breach")
    on_the_line = false_breaches(rng, [0.5, 0.4, 0.4, 0.4, 0.4], 300)
    print(f"Five groups of 300, four exactly on the bound: {on_the_line:.1f}% breach")
