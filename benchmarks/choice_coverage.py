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
from inprocess import Run, frame_study
from study_coverage import DATASET, population

from fairstudy.config.grid import Choice
from fairstudy.study.choose import CHOSEN, candidates
from fairstudy.study.refit import Source, refit

GRID = {"encodings": ["numeric"], "samplers": ["without-resampling"], "learners": ["LR"]}
GRID |= {"sensitive_attribute": ["kept"]}
GRID["mitigations"] = ["reweighing", "massaging", "prejudice-remover", "impact-remover"]
GRID["mitigations"] += ["thresholds-parity", "reject-option"]
STUDY = frame_study(DATASET, seeds=1, grid=GRID)
CHOICE = Choice(bounds=["di>=0.8"], attribute_at_decision=True)
EVERYBODY = population(10**6, 200_000, bias=0.8, noise=1)


def trial(seed, people):
    run = Run(STUDY, frame=population(seed, people, bias=0.8, noise=1))
    best = candidates(run.tally(), run.cohort, CHOICE).to_dict("records")[0]
    if best["outcome"] != CHOSEN:
        return None
    known = {it: STUDY.model_dump()[f"{it}s"] for it in ("sampler", "learner", "mitigation")}
    source = Source(
        "d", STUDY.datasets["d"], run.selection.features, run.parts[0], run.cohort, known
    )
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
