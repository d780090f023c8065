"""A new metric takes one file or one call, and every bound is judged in one way."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from small_tables import repeated
from studies import with_sampling_errors

import fairstudy
from fairstudy import FairstudyError, audit
from fairstudy.config.study import Study
from fairstudy.data.cohort import Cohort
from fairstudy.data.groups import Comparison
from fairstudy.metrics.bounds import gravest, verdict
from fairstudy.metrics.catalogue import METRICS
from fairstudy.metrics.registry import Metric, difference, pair, ratio, register
from fairstudy.study.choose import candidates
from fairstudy.study.measure import model_metrics
from fairstudy.study.tally import SCOPES, Tally

# Shaped (group, truth, decision). TPR is 0.6 and 0.8, and FPR 0.1 and 0.2.
COUNTS = np.array([[[900, 100], [400, 600]], [[800, 200], [200, 800]]])
PAIR = Comparison("s", "b", "a", [0], [1])
TABLE = repeated("s y d", [("ba"[s], y, d, n) for (s, y, d), n in np.ndenumerate(COUNTS)])
USUAL = {"decision": "d", "label": "y", "favourable": 1, "sensitive": {"s": "a"}}


def average_odds(counts):
    gaps = [reference - group for group, reference in (pair(counts, "tpr"), pair(counts, "fpr"))]
    return sum(gaps) / 2


@pytest.fixture(autouse=True)
def registered():
    before = set(METRICS)
    register("average_odds", Metric("Average odds", "difference", average_odds))
    register("f1_difference", difference("f1", "F1 difference"))
    register("recall_ratio", ratio("tpr", "Recall ratio"))
    yield
    for name in set(METRICS) - before:
        del METRICS.registered[name]


@pytest.fixture
def tally():
    keys = {"encoding": "integer", "sampler": "without-resampling", "learner": "DT"}
    keys |= {"sensitive_attribute": "removed", "mitigation": "none", "strength": 0}
    keys |= {"attribute_at_decision": False, "criterion": "parity", "split": 0, "seed": 0}
    models = pd.DataFrame(keys | {"fold": range(5)})
    return with_sampling_errors(Tally(models, dict.fromkeys(SCOPES, np.tile(COUNTS, (5, 1, 1, 1)))))


def test_a_new_metric_is_a_column_after_the_others(tally):
    table = model_metrics("d", tally, [PAIR])
    assert table["average_odds"].tolist() == pytest.approx([0.15] * 5)
    columns = list(table)
    assert columns[columns.index("accuracy") :][:7] == [
        "accuracy",
        "f1",
        "bcr",
        "spd",
        "di",
        "npi",
        "ge",
    ]
    assert columns.index("theil") < columns.index("average_odds") < columns.index("sample_spd")


@pytest.mark.parametrize(("limit", "outcome"), [(0.2, "chosen"), (0.1, "breaks a bound")])
def test_a_study_reports_a_new_metric_and_chooses_by_it(tally, limit, outcome):
    given = {"study": "s", "grid": {"datasets": ["adult"]}, "reported": ["average_odds"]}
    study = Study.load(given | {"choose": {"bounds": f"average_odds<={limit}"}})
    assert "average_odds" in study.metrics
    cohort = Cohort.model_construct(comparisons=[PAIR], rows_per_person=1)
    assert candidates(tally, cohort, study.choose)["outcome"].tolist() == [outcome]


def test_an_audit_gives_a_new_metric_the_interval_of_its_rates():
    result = audit(TABLE, **USUAL, fail_on="recall_ratio<0.5")
    gaps = result.gaps.set_index("metric")[["value", "low", "high", "p_value", "low_adjusted"]]
    assert gaps.loc["recall_ratio"].tolist() == gaps.loc["tpr_ratio"].tolist()
    assert result.outcome == "pass"


@pytest.mark.parametrize(
    ("name", "value"), [("average_odds", 0.15), ("f1_difference", 0.8 - 1200 / 1700)]
)
def test_any_other_metric_gets_an_interval_through_its_rates(name, value):
    result = audit(TABLE, **USUAL, fail_on=f"{name}<0.9")
    gap = result.gaps.set_index("metric").loc[name]
    assert gap["value"] == pytest.approx(value)
    drawn = np.random.default_rng(0).multinomial(2000, COUNTS.reshape(2, 4) / 2000, (4000, 2))
    ends = np.quantile(METRICS[name].compute(drawn.reshape(-1, 2, 2, 2)), [0.025, 0.975])
    assert gap[["low", "high"]].tolist() == pytest.approx(ends, abs=0.002)
    assert result.outcome == "pass"


def test_a_metric_that_needs_labels_is_left_out_without_them():
    register("selection_gap", difference("selection_rate", "Selection gap"))
    found = set(audit(TABLE, **USUAL | {"label": None}).gaps["metric"])
    assert found == {"spd", "di", "npi", "impact_ratio", "selection_gap"}


@pytest.mark.parametrize("name", ["accuracy", "tpr_mean", "ge", "npi"])
def test_only_gaps_with_a_limit_can_be_bounded(name):
    with pytest.raises(FairstudyError, match=name):
        audit(TABLE, **USUAL, fail_on=f"{name}<0.5")


@pytest.mark.parametrize("name", ["spd", "Odds", "a b"])
def test_a_name_that_is_taken_or_that_no_bound_could_spell_is_refused(name):
    with pytest.raises(ValueError, match=name):
        register(name, ratio("tpr", "Mine"))


@pytest.fixture
def definitions(tmp_path):
    """The folder of definitions in a copy of the package, and a way to run code on that copy."""
    source, copy = Path(fairstudy.__file__).parent, tmp_path / "fairstudy"
    for file in source.rglob("*.py"):
        target = copy / file.relative_to(source)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(file.read_bytes())

    def run(code):
        return subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)

    return copy / "metrics/definitions", run


NEW_FILE = """from fairstudy.metrics.registry import ratio, register
register("a_new_one", ratio("base_rate", "Base rate ratio"))
"""
HASH = """from fairstudy.core.fingerprint import fingerprint
print(fingerprint("fairstudy.study.measure.model_metrics"))
"""


def test_a_new_file_is_loaded_after_the_standard_metrics(definitions):
    folder, run = definitions
    (folder / "a_new_one.py").write_text(NEW_FILE)
    names = run("from fairstudy.metrics.catalogue import METRICS; print(*METRICS)").split()
    assert names.index("a_new_one") > names.index("theil")


def test_the_code_hash_covers_every_file_of_metrics(definitions):
    folder, run = definitions
    (folder / "a_new_one.py").write_text(NEW_FILE)
    hashes = [run(HASH)]
    for file in folder.glob("*.py"):
        file.write_text(file.read_text() + "changed = True\n")
        hashes.append(run(HASH))
    assert len(set(hashes)) == len(hashes) > 2


def test_an_interval_decides_the_verdict():
    cases = {
        (0.8, 1.25): "pass",
        (0.5, 0.79): "breach",
        (1.26, np.inf): "breach",
        (0.5, 0.8): "inconclusive",
        (0.7, 1.3): "inconclusive",
        (0.9, np.nan): "inconclusive",
        (np.nan, np.nan): "inconclusive",
    }
    assert verdict(*np.array(list(cases)).T, 0.8, 1.25).tolist() == list(cases.values())
    assert gravest(["pass", "breach", "inconclusive"]) == "breach"
    assert gravest(["pass", "inconclusive"]) == gravest([]) == "inconclusive"
