"""`fairstudy example`: made-up people, with a planted bias, to try the commands on."""

from pathlib import Path

import numpy as np
import pandas as pd

from fairstudy.core.errors import FairstudyError

_APPLICANTS = 4_000
_RACES = {"White": 0.44, "Black": 0.2, "Hispanic": 0.18, "Asian": 0.12, "Native American": 0.015}
_RACES["Prefer not to say"] = 0.045


def main(file: str, table: str) -> int:
    if Path(file).exists():
        raise FairstudyError(f"{file} exists already.")
    make = {"screening": _screening, "hiring": _hiring, "loans": _loans}[table]
    pd.DataFrame(make(np.random.default_rng(0), _APPLICANTS)).to_csv(file, index=False)
    print(f"Wrote {_APPLICANTS:,} made-up applicants to {file}.")
    return 0


def _screening(rng: np.random.Generator, size: int) -> dict:
    female, age = rng.random(size) < 0.45, rng.integers(21, 65, size)
    test = rng.normal(60, 12, size).round()
    years = ((age - 20) * rng.random(size) * np.where(female, 0.6, 1)).round()
    part_time = rng.random(size) < np.where(female, 0.5, 0.1)
    merit = (test - 60) / 10 + (years - 9) / 12
    # The screening score marks part-time work down, although it has no bearing on success.
    score = 1 / (1 + np.exp(1.5 * part_time - merit - rng.normal(0, 0.5, size)))
    return {
        "applicant_id": [f"A{number:05}" for number in range(size)],
        "applied_on": np.datetime64("2024-01-01") + rng.integers(0, 366, size),
        "job": rng.choice(["sales", "support", "warehouse"], size),
        "sex": np.where(female, "Female", "Male"),
        "age": age,
        "last_job": np.where(part_time, "part-time", "full-time"),
        "years": years,
        "test": test,
        "score": score.round(3),
        "invited": np.where(score >= 0.5, "yes", "no"),
        "succeeded": np.where(merit + rng.logistic(size=size) > 0, "yes", "no"),
    }


def _hiring(rng: np.random.Generator, size: int) -> dict:
    """The screening tool marks one group down. The interview and the offer are even-handed."""
    race = rng.choice(list(_RACES), size, p=list(_RACES.values()))
    score = (rng.normal(60, 12, size) - 6 * (race == "Black")).round()
    screened = score >= 58
    interviewed = screened & (rng.random(size) < 0.6)
    offer = rng.choice(["accepted", "declined", "rejected"], size, p=[0.4, 0.1, 0.5])
    return {
        "applied_on": np.datetime64("2024-01-01") + rng.integers(0, 366, size),
        "sex": rng.choice(["Female", "Male"], size),
        "race": race,
        "score": score.astype(int),
        "screen": np.where(screened, "passed", "failed"),
        "interview": np.select([interviewed, screened], ["passed", "failed"], ""),
        "offer": np.where(interviewed, offer, ""),
    }


def _loans(rng: np.random.Generator, size: int) -> dict:
    """Today's score marks a district down, more so from July, though it says nothing of risk."""
    minority, day = rng.random(size) < 0.35, rng.integers(0, 366, size)
    income = rng.lognormal(np.where(minority, 10.7, 10.85), 0.4).round(-2)
    debt, late = rng.beta(2, 5, size).round(2), rng.poisson(0.7, size)
    east = rng.random(size) < np.where(minority, 0.75, 0.15)
    merit = 0.8 + 2 * (np.log(income) - 10.8) - 5 * (debt - 0.29) - 0.6 * (late - 0.7)
    score = 1 / (
        1 + np.exp(east * np.where(day < 182, 0.5, 1.8) - merit - rng.normal(0, 0.5, size))
    )
    approved = score.round(3) >= 0.5
    return {
        "applied_on": np.datetime64("2024-01-01") + day,
        "ethnicity": np.where(minority, "Minority", "Majority"),
        "income": income.astype(int),
        "debt_ratio": debt,
        "late_payments": late,
        "district": np.where(east, "east", "west"),
        "score": score.round(3),
        "challenger": (1 / (1 + np.exp(-merit - rng.normal(0, 0.5, size)))).round(3),
        "approved": np.where(approved, "yes", "no"),
        "apr": np.where(approved, (16 - 10 * score + rng.normal(0, 0.5, size)).round(2), np.nan),
        "repaid": np.where(merit + rng.logistic(size=size) > 0, "yes", "no"),
    }
