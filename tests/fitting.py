"""Small pipelines on the stored made-up people, fitted without a study."""

from pathlib import Path

import numpy as np
import pandas as pd

from fairstudy.config.dataset import Dataset
from fairstudy.config.study import BUILTIN
from fairstudy.data.preparation import Preparation
from fairstudy.estimators.learners import instance
from fairstudy.pipeline.encoder import Encoder
from fairstudy.pipeline.model import Model
from fairstudy.pipeline.rules import fitted_rule
from fairstudy.pipeline.saved import About, SavedPipeline
from fairstudy.pipeline.steps import Step

PEOPLE = pd.read_csv(Path(__file__).parent / "stored/format-1/people.csv")
LABEL = (PEOPLE["succeeded"] == "yes").to_numpy(int)
ROWS = PEOPLE[["last_job", "years", "test", "sex"]].astype(
    {"last_job": "category", "sex": "category"}
)
GROUP = ROWS["sex"].cat.codes.to_numpy(int)
DATASET = {"file": "people.csv", "label": "succeeded", "favourable": "yes"}
PREPARATION = Preparation.fit(ROWS, Dataset.parse(DATASET | {"sensitive": {"sex": {}}}))
TABLE = PREPARATION.table(ROWS)


def definition(kind, name):
    """`name` is a built-in name, an import path, or a definition already."""
    if isinstance(name, str):
        name = BUILTIN[kind].get(name, {"class": name})
    return {"parameters": {}} | name


def fitted(learner="LR", mitigation=None, encoding="numeric"):
    step = Step(definition("mitigations", mitigation), 0.5) if mitigation else None
    is_rule = step is not None and instance(step.definition).stage == "post"
    around = [step] if step and not is_rule else []
    model = Model.of(Encoder(encoding, True).fit(TABLE), definition("learners", learner), around, 0)
    scores = model.fit(TABLE, LABEL, GROUP).scores(TABLE, GROUP)
    about = About(
        configuration={"attribute_at_decision": True},
        outcomes=("no", "yes"),
        preparation=PREPARATION,
        groups=[((code,), code) for code in np.unique(GROUP).tolist()],
        other_group=0,
    )
    rule = fitted_rule(step if is_rule else None, 0, scores, LABEL, GROUP)
    return SavedPipeline(about, model, rule)
