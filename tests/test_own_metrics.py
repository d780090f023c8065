"""A user's own metric, in a study, in a bound and in an audit."""

import math
import sys

import numpy as np
import pandas as pd
import pytest
import yaml
from small_tables import repeated
from study_coverage import DATASET, population

import fairstudy
from fairstudy import FairstudyError, audit
from fairstudy.api.computation import Computation
from fairstudy.cli import main
from fairstudy.config.metrics import OwnMetric, using
from fairstudy.config.study import Study
from fairstudy.core.stores import FileStore
from fairstudy.metrics.catalogue import METRICS
from fairstudy.metrics.intervals import combined, wilson
from fairstudy.metrics.propagation import propagated
from fairstudy.metrics.rates import RATES

MODULE = "def gap(group, reference):\n    return {}\n"
RECALL = "reference.tpr - group.tpr"
GRID = {"samplers": ["without-resampling"], "learners": ["DT"], "encodings": ["integer"]}
CONFIG = {
    "study": "s",
    "seeds": 1,
    "grid": GRID,
    "datasets": {"d": DATASET | {"file": "t.csv", "split": {"share": 0.3}}},
    "metrics": {"missed": {"function": "mine.gap", "label": "Missed <chances>"}},
    "reported": ["spd", "missed"],
    "intervals": {"primary": "missed", "budget": 4},
    "choose": {"bounds": ["missed<=0.9"]},
}
COUNTS = np.array([[[90, 10], [40, 60]], [[80, 20], [20, 80]]])


def study_in(folder, formula=RECALL):
    folder.mkdir(exist_ok=True)
    population(0, 500, 0.8, 1).to_csv(folder / "t.csv", index=False)
    (folder / "mine.py").write_text(MODULE.format(formula))
    (folder / "study.yaml").write_text(yaml.safe_dump(CONFIG))
    return folder / "study.yaml"


def test_a_study_treats_it_as_it_treats_its_built_in_twin(tmp_path):
    result = fairstudy.run(study_in(tmp_path))
    assert result.metrics["missed"].tolist() == pytest.approx(result.metrics["tpr_difference"])
    effects = result.tables["effects"].set_index("metric")[["change", "low", "high"]]
    assert effects.loc["missed"].tolist() == pytest.approx(effects.loc["tpr_difference"].tolist())
    assert "Missed <chances>" in result.summary
    assert result.figures["figure-B.1-effects-d"].axes[0].get_title() == "Missed <chances>"
    assert "missed" not in METRICS
    assert "mine" not in sys.modules


def test_the_workflow_knows_it_in_every_job(tmp_path, snakemake):
    study_in(tmp_path)
    snakemake(tmp_path, CONFIG)
    results = tmp_path / "results/s"
    assert "Missed &lt;chances&gt;" in (results / "report.html").read_text()
    test = pd.read_parquet(results / "analysis/d/test.parquet").set_index(["pipeline", "metric"])
    assert test.loc[("chosen", "missed"), "verdict"] == "holds"


def test_two_folders_may_use_the_same_names(tmp_path, monkeypatch):
    found = []
    for name, formula in ("a", RECALL), ("b", "group.tp / reference.tp"):
        monkeypatch.chdir(study_in(tmp_path / name, formula).parent)
        with using(Study.load(CONFIG).own_metrics):
            found.append((METRICS["missed"].kind, METRICS["missed"].compute(COUNTS)))
    assert found == [("difference", pytest.approx(0.2)), ("ratio", 0.75)]
    with pytest.raises(FairstudyError, match="unknown metric 'missed'"):
        Study.load(CONFIG | {"metrics": {}})


def test_an_edit_changes_the_keys_of_the_results_and_of_no_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)

    def keys(formula):
        study_in(tmp_path, formula)
        store = FileStore(tmp_path, Computation(Study.load(CONFIG)).results(), tmp_path / "results")
        return {(task.rule, key) for task, key in store.keys.items()}

    before, after = keys(RECALL), keys(f"({RECALL}) / 2")
    assert {rule for rule, _ in before ^ after} == {"metrics", "refit"}
    assert not any(rule == "metrics" for rule, _ in before & after)


@pytest.mark.parametrize(
    ("definition", "message"),
    [
        ("nowhere.gap", "cannot load 'nowhere.gap'.*beside the study"),
        ("math.pi", "not a function"),
        ({"function": 3}, "import path"),
        (lambda counts: 0, "takes 1 positional"),
        (lambda a, b: a.recall - b.recall, "no 'recall', only tp, fp"),
        (lambda a, b: max(a.tpr, b.tpr), "np.maximum"),
        (lambda a, b: math.log(a.tpr / b.tpr), "np.log"),
        (lambda a, b: np.mean(a.tpr - b.tpr), "one number for each"),
        (lambda a, b: None, "one number for each"),
        (lambda a, b: a.tpr + b.tpr, "kind: score"),
        ({"function": lambda a, b: a.tpr / b.tpr, "kind": "difference"}, "gives 0 for two equal"),
        ({"function": lambda a, b: a.tpr - b.tpr, "needs": "decisions"}, "no 'tpr', only n"),
    ],
)
def test_a_faulty_function_is_refused_before_any_work(definition, message):
    with pytest.raises(FairstudyError, match=f"metrics.mine.*{message}"):
        Study.load({"study": "s", "metrics": {"mine": definition}})


@pytest.mark.parametrize("name", ["spd", "auc", "Mine", "learner", "group_tpr", "smd", "di_low"])
def test_a_name_that_means_something_else_is_refused(name):
    with pytest.raises(FairstudyError, match=name):
        Study.load({"study": "s", "metrics": {name: lambda a, b: a.tpr - b.tpr}})


TABLE = repeated("s y d", [("ba"[s], y, d, 10 * n) for (s, y, d), n in np.ndenumerate(COUNTS)])
USUAL = {"decision": "d", "label": "y", "favourable": 1, "sensitive": {"s": "a"}}


def cost_gap(group, reference):
    return (50 * group.fn + group.fp) / group.n - (50 * reference.fn + reference.fp) / reference.n


@pytest.mark.parametrize(("limit", "outcome"), [(2, "breach"), (5, "inconclusive"), (9, "pass")])
def test_an_audit_judges_it_on_its_own_scale(limit, outcome):
    result = audit(TABLE, **USUAL, metrics={"mine": cost_gap}, fail_on=f"mine<{limit}")
    assert result.gaps.set_index("metric").loc["mine", "value"] == pytest.approx(4.95)
    assert result.outcome == outcome
    assert "mine" not in set(audit(TABLE, **USUAL).gaps["metric"])


def test_an_audits_page_gives_its_label_as_text(tmp_path):
    mine = {"function": cost_gap, "label": "Cost <i>gap"}
    result = audit(TABLE, **USUAL, metrics={"mine": mine}, fail_on="mine<2")
    assert "Cost &lt;i&gt;gap" in result.save(tmp_path).read_text()


def test_without_a_bound_it_gets_no_verdict():
    gaps = audit(TABLE, **USUAL, metrics={"mine": cost_gap}).gaps.set_index("metric")
    assert gaps.loc["mine", "verdict"] == ""


def test_an_audit_without_labels_takes_only_a_metric_that_needs_none():
    unlabelled, twin = USUAL | {"label": None}, lambda a, b: b.selection_rate - a.selection_rate
    gaps = audit(TABLE, **unlabelled, metrics={"mine": twin}).gaps.set_index("metric")
    ends = gaps[["value", "low", "high"]]
    assert ends.loc["mine"].tolist() == pytest.approx(ends.loc["spd"].tolist())
    with pytest.raises(FairstudyError, match="mine needs true labels"):
        audit(TABLE, **unlabelled, metrics={"mine": cost_gap})


def test_the_command_finds_it_in_the_working_folder(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(study_in(tmp_path).parent)
    TABLE.to_csv("t.csv", index=False)
    command = "audit t.csv --decision d --label y --favourable 1 --sensitive s=a --json"
    assert main(f"{command} --metric m=mine.gap --fail-on m<0.1".split()) == 3
    assert "mine.gap" in capsys.readouterr().out


def band_of(function, counts):
    metric = OwnMetric.parse({"function": function}).metric("mine")
    sides = [counts[..., side, :, :] for side in (0, 1)]
    bands = []
    for it in sides:
        negatives, positives = np.moveaxis(it.sum(axis=-1), -1, 0)
        sizes = {"base_rate": negatives + positives, "tpr": positives, "fpr": negatives}
        bands += [wilson(RATES[name](it), size) for name, size in sizes.items()]
    return propagated(metric, metric.compute(counts), [it.sum((-2, -1)) for it in sides], bands)


def test_the_interval_of_a_difference_of_rates_is_newcombes():
    newcombe = combined((1, wilson(np.array(0.8), 100)), (-1, wilson(np.array(0.6), 100)))
    ours = band_of(lambda group, reference: reference.tpr - group.tpr, COUNTS)
    assert ours(1.96) == pytest.approx(newcombe(1.96))


@pytest.mark.parametrize("people", [60, 1000])
@pytest.mark.parametrize("other", [0, 1], ids=["no gap", "a gap"])
@pytest.mark.parametrize(
    "function",
    [
        lambda a, b: abs(a.tpr - b.tpr),
        lambda a, b: a.f1 / b.f1,
        lambda a, b: (5 * a.fn + a.fp) / a.n - (5 * b.fn + b.fp) / b.n,
    ],
)
def test_the_interval_through_rates_covers_the_truth(function, other, people):
    rng, true = np.random.default_rng(0), COUNTS[[0, other]]
    drawn = [rng.multinomial(people, it.ravel() / it.sum(), 2000) for it in true]
    _, low, high = band_of(function, np.stack(drawn, axis=1).reshape(-1, 2, 2, 2))(1.96)
    truth = band_of(function, true)(1.96)[0]
    assert ((low <= truth) & (truth <= high)).mean() > 0.92


def test_the_upper_end_for_the_larger_of_two_gaps_covers_the_truth():
    true = np.array([[[90, 10], [40, 60]], [[80, 20], [30, 70]]])  # both gaps are 0.1
    drawn = np.random.default_rng(0).multinomial(400, true.reshape(2, 4) / 200, (2000, 2))
    larger = band_of(
        lambda a, b: np.maximum(abs(a.tpr - b.tpr), abs(a.fpr - b.fpr)), drawn.reshape(-1, 2, 2, 2)
    )
    assert (larger(1.96)[2] >= 0.1).mean() > 0.975
