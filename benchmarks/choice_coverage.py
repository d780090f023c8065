"""How often the chosen pipeline truly breaks its bound.

    python benchmarks/choice_coverage.py [TRIALS]

Each trial draws people from a known population, chooses among 25 configurations for a DI of at
least 0.8, and refits the choice. Its true DI is measured on 200,000 further people.
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import pandas as pd
from study_coverage import in_memory, population

from fairstudy.config.choice import Choice
from fairstudy.study.batches import MAIN
from fairstudy.study.choose import CHOSEN, candidates
from fairstudy.study.refit import refit

GRID = {"encodings": ["numeric"], "samplers": ["without-resampling"], "learners": ["LR"]}
GRID |= {"sensitive_attribute": ["kept"]}
GRID["mitigations"] = ["reweighing", "massaging", "prejudice-remover", "impact-remover"]
GRID["mitigations"] += ["thresholds-parity", "reject-option"]
CHOICE = Choice(bounds=["di>=0.8"], attribute_at_decision=True)
EVERYBODY = population(10**6, 200_000, bias=0.8, noise=1)


def trial(seed, people):
    run = in_memory(population(seed, people, bias=0.8, noise=1), seeds=1, grid=GRID)
    best = candidates(run.tally("d"), run[run.cohort("d", MAIN)], CHOICE).to_dict("records")[0]
    if best["outcome"] != CHOSEN:
        return None
    source = run[run.training_part("d")]
    rates = refit(source, best).predict(EVERYBODY)["favourable"].groupby(EVERYBODY["s"]).mean()
    return rates["b"] / rates["a"]


if __name__ == "__main__":
    trials = int(sys.argv[1]) if sys.argv[1:] else 100
    with ProcessPoolExecutor() as pool:
        for people in 1000, 4000:
            true = pd.Series(pool.map(partial(trial, people=people), range(trials)), dtype=float)
            breaks = (~true.dropna().between(0.8, 1.25)).sum()
            print(
                f"{people} people: {true.count()} of {trials} chose; {breaks} break the bound;",
                f"lowest true DI {true.min():.3f}",
            )
