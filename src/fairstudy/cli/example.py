"""`fairstudy example`: made-up job applicants, with a planted bias, to try the commands on."""

from pathlib import Path

import numpy as np
import pandas as pd

from fairstudy.core.errors import FairstudyError

_APPLICANTS = 4_000


def main(file: str) -> int:
    if Path(file).exists():
        raise FairstudyError(f"{file} exists already.")
    rng, size = np.random.default_rng(0), _APPLICANTS
    female, age = rng.random(size) < 0.45, rng.integers(21, 65, size)
    test = rng.normal(60, 12, size).round()
    years = ((age - 20) * rng.random(size) * np.where(female, 0.6, 1)).round()
    part_time = rng.random(size) < np.where(female, 0.5, 0.1)
    merit = (test - 60) / 10 + (years - 9) / 12
    # The screening score marks part-time work down, although it has no bearing on success.
    score = 1 / (1 + np.exp(1.5 * part_time - merit - rng.normal(0, 0.5, size)))
    table = {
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
    pd.DataFrame(table).to_csv(file, index=False)
    print(f"Wrote {size:,} made-up applicants to {file}.")
    return 0
