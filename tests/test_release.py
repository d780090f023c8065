"""What a study's shareable files say about a few people, and whom it takes for one person."""

import itertools
import re

import numpy as np
import pandas as pd
import pytest
import yaml
from studies import Run, frame_study

from fairstudy.cli import init
from fairstudy.config.study import Study
from fairstudy.core.errors import FairstudyError
from fairstudy.core.records import RecordFile
from fairstudy.data import kinds
from fairstudy.data.release import exposed_blocks
from fairstudy.study.count import count
from fairstudy.study.inputs import Counting, Models
from fairstudy.study.measure import data_metrics, focus_groups, model_metrics
from fairstudy.study.preflight import settle
from fairstudy.study.records import Counted
from fairstudy.study.settling import settled as settled_study
from fairstudy.study.tally import Tally

ENCODINGS = ["integer", "one-hot"]
DATASET = {"label": "y", "favourable": 1, "sensitive": {"sex": {}}, "split": {"share": 0}}
CROSSED = {"sensitive": {"sex": {}, "race": {}}, "intersect": True}


def staff(people=60, each=12):
    rng, who = np.random.default_rng(0), np.repeat(np.arange(people), each)
    columns = {"employee": [f"Plantedname {it:02}" for it in who], "employee_number": 771000 + who}
    columns |= {"sex": np.where(who % 2, "F", "M"), "hours": rng.integers(20, 45, len(who))}
    return pd.DataFrame(columns | {"y": (rng.random(len(who)) < rng.random(people)[who]) * 1})


def strangers(rows=300):
    rng = np.random.default_rng(0)
    values = {"sex": ["F", "M"], "race": ["A", "B"], "job": list("pqr"), "y": [0, 1]}
    return pd.DataFrame({name: rng.choice(it, rows) for name, it in values.items()})


def published(table, **dataset):
    """The data's metrics, its associations, and the metrics of a model that looks at no label."""
    study = frame_study(
        DATASET | dataset, seeds=1, grid={"datasets": ["d"], "encodings": ENCODINGS}
    )
    run = Run(study, frame=table)
    part, compared = run.cohort.marked(run.part), run.cohort.comparisons
    scores = [it._replace(scores=it.rows % 2) for it in run.scores("DT")]
    models = Models("without-resampling", "DT", "none", "parity", False, scores)
    drawn = {"without-resampling": run.samples("without-resampling")}
    tally = Tally.of(count(Counting([run.part], run.cohort, ENCODINGS, drawn, [models])))
    described = run.result("description")
    return {
        "data": data_metrics("d", [part], ENCODINGS, compared),
        "models": model_metrics("d", tally, compared),
        "pooled": tally.counts["own"].sum(axis=(0, 3)),
        **described,
    }


@pytest.mark.parametrize(
    ("few", "dataset"),
    [
        ({"sex": None}, {}),
        ({"job": None}, {"preparation": {"missing": "drop"}}),
        ({"sex": "F", "race": "C"}, CROSSED),
        ({"race": None}, CROSSED | {"intersect": False}),
    ],
    ids=["no group", "dropped by an encoding", "small intersection", "no group of one attribute"],
)
def test_the_outcomes_of_a_few_change_nothing_that_is_published(few, dataset):
    table = strangers()
    table.loc[10:29, ["sex", "race"]] = "M", "C"
    table.loc[:1, list(few)] = list(few.values())
    first, second = (
        published(table.assign(y=table["y"].mask(table.index < 2, y)), **dataset) for y in (0, 1)
    )
    for name in "data", "associations", "features":
        pd.testing.assert_frame_equal(first[name], second[name])
    assert (first["pooled"] == second["pooled"]).all()
    sizes = first["data"].query("encoding == 'one-hot'").filter(like="favourable").iloc[0]
    assert sizes.sum() == len(table) - 2


def computation_of(table, dataset, learner="DT", encodings=ENCODINGS):
    grid = {"samplers": ["without-resampling"], "learners": [learner], "encodings": encodings}
    study = frame_study(DATASET | dataset, seeds=2, grid=grid, intervals={"budget": 4})
    return Run(study, frame=table).computation


def test_a_groups_counts_in_the_folds_add_up_to_its_people():
    table = strangers()
    it = computation_of(table, {}, encodings=["one-hot"])
    models = it[it.metrics()["metrics"]].query("seed == 0 and sensitive_attribute == 'kept'")
    for side in "group", "reference":
        y = table.loc[table["sex"] == models[side].iloc[0], "y"]
        tp, fp, fn, tn = (models[f"{side}_{it}"] for it in ("tp", "fp", "fn", "tn"))
        assert [(tp + fn).sum(), (fp + tn).sum()] == [y.sum(), (1 - y).sum()]
        assert models[f"{side}_tpr"].tolist() == pytest.approx((tp / (tp + fn)).tolist())


@pytest.mark.parametrize(
    ("few", "dataset", "withheld"),
    [
        ({"race": "C"}, {"sensitive": {"race": {}}}, {"C"}),
        ({"sex": "F", "job": None}, {"preparation": {"missing": "drop"}}, {"F"}),
        ({"sex": "F", "race": "C"}, CROSSED, {"F", "C", "F × C"}),
    ],
    ids=["small group", "dropped by an encoding", "small intersection"],
)
def test_no_models_row_gives_the_outcomes_of_a_few_in_its_fold(few, dataset, withheld):
    table = strangers(600)
    table.loc[100:199, ["sex", "race"]] = "M", "C" if "intersect" in dataset else "A"
    table.loc[:11, list(few)] = list(few.values())  # enough in all, and two or three in a fold
    it = computation_of(table, dataset)
    models, hidden = it[it.metrics()["metrics"]], set()
    for side in "group", "reference":
        for name, own in models.filter(regex=f"^{side}_").groupby(models[side]):
            if own.isna().all(axis=None):
                hidden.add(name)
            else:
                assert own.filter(regex="_(tp|fp|fn|tn)$").sum(axis=1).min() >= 5
    assert hidden == withheld


def test_every_step_of_a_curve_rests_on_enough_people():
    table = strangers(400).assign(hours=np.arange(400) % 23)
    table.loc[:7, "race"], table.loc[8:31, "race"] = "C", "D"
    it = computation_of(table, {"sensitive": {"race": {}}}, "RF", ["integer"])
    curves = it[it.analysis()["curves"]].query("sensitive_attribute == 'kept'")
    assert curves.loc[curves["group"] == "C", ["auc", "fpr", "tpr"]].isna().all(axis=None)
    steps = -curves.loc[curves["group"] == "D", ["fpr", "tpr"]].diff().dropna()
    people = steps @ np.bincount(table.loc[8:31, "y"])
    assert len(people) > 1
    assert people.round().min() >= 5


def test_nobody_is_left_out_where_nothing_follows():
    table = strangers()
    table.loc[10:29, ["sex", "race"]] = "M", "C"
    table.loc[:1, ["sex", "race"]] = "F", "C"  # a small cell, but intersections are not published
    table.loc[30:39, "sex"] = None
    study = frame_study(DATASET | CROSSED | {"intersect": False})
    assert Run(study, frame=table).cohort.unmeasured == []


def test_a_group_is_never_left_out_whole_in_silence():
    table = strangers()
    table.loc[:5, "race"], table.loc[:5, "sex"] = "C", list("FFFMMM")
    with pytest.raises(FairstudyError, match=r"'C' of 'race'.*Merge it"):
        Run(frame_study(DATASET | CROSSED), frame=table)


def isolated(sums, people, fewest):
    """By brute force: whether some combination of the sums covers a few people and nobody else."""
    rank, small = np.linalg.matrix_rank(sums), np.flatnonzero(people < fewest)
    return any(
        np.linalg.matrix_rank(np.delete(sums, chosen, axis=1)) < rank
        for size in range(1, fewest)
        for chosen in itertools.combinations(small, size)
        if people[list(chosen)].sum() < fewest
    )


def test_no_combination_of_published_sums_isolates_a_few_people():
    rng, leaky = np.random.default_rng(0), 0
    cells = np.array(list(itertools.product(range(3), range(4))))  # 0 is no group
    for _ in range(200):
        people = rng.choice([-1, 1, 2, 3, 4, 30], 24, p=[0.3, 0.1, 0.1, 0.1, 0.1, 0.3])
        groups = [np.flatnonzero(values == it) for values in cells.T for it in set(values) - {0}]
        if rng.random() < 0.5:
            groups += [[it] for it in range(12) if cells[it].all() and people[2 * it + 1] > 4]
        member = np.array([np.isin(np.arange(24) // 2, it) for it in [*groups, range(12)]])
        sums = np.vstack([member, member * (np.arange(24) % 2)])
        exposed = exposed_blocks(groups, people, 5)
        assert (people[exposed] < 5).all()
        kept = (people > 0) & ~exposed
        assert not isolated(sums[:, kept], people[kept], 5)
        leaky += isolated(sums[:, people > 0], people[people > 0], 5)
    assert leaky > 50


@pytest.mark.parametrize("values", [["p", "q", "r"], ["p"]])
def test_a_rare_category_does_not_follow_from_the_others(values):
    table = strangers().assign(job=lambda it: np.resize(values, len(it)))
    table.loc[0, "job"] = "chief"
    # The chief swaps outcomes with somebody of the same sex and race, in each other job in turn.
    table.loc[:3, ["sex", "race"]], table.loc[1:3, "y"], table.loc[0, "y"] = ("F", "A"), 0, 1
    before = published(table)["associations"]
    assert not before["first"].str.contains("chief|Pool").any()
    swaps = (
        table.assign(y=table["y"].mask(table.index < 4, 1 * (table.index == it)))
        for it in (1, 2, 3)
    )
    assert any(before.equals(published(it)["associations"]) for it in swaps)


@pytest.mark.parametrize("person", ["employee", "employee_number", None])
def test_no_name_or_key_labels_a_column(person):
    table = staff()
    table["desk"] = np.where(
        table.index < 24, "Plantedname's desk", np.resize(["n", "s"], len(table))
    )
    table["manager_name"] = [f"Plantedname {it % 25}" for it in table.index]
    names = published(table if person else table.drop(columns="desk"), person=person)
    names = " ".join(names["associations"]["first"].unique())
    assert "hours: " in names
    assert not re.search("Plantedname|771", names)


def test_a_value_that_one_person_has_in_many_rows_is_not_named():
    table = staff()
    table.loc[:11, "sex"] = "Plantedname"
    with pytest.raises(FairstudyError, match="a group of one person"):
        Run(frame_study(DATASET | {"person": "employee"}), frame=table)
    filtered = {"person": "employee", "filters": [{"column": "employee_number", "min": 771001}]}
    assert "Plantedname" not in str(Run(frame_study(DATASET | filtered), frame=table).cohort.rows)


def test_a_person_in_several_cells_counts_once():
    table = staff().assign(band=lambda it: np.resize(["a", "b", "c"], len(it)))
    table.loc[:23, "sex"] = "X"
    crossed = {"person": "employee", "sensitive": {"sex": {}, "band": {}}}
    with pytest.raises(FairstudyError, match="fewer than 5 people"):
        Run(frame_study(DATASET | crossed), frame=table)


def test_a_non_answer_is_shown_but_is_neither_reference_nor_focus():
    table = strangers()
    table.loc[:149, ["sex", "y"]] = "Decline to self-identify", 1
    data = published(table)["data"]
    assert "Decline to self-identify" in set(data["group"])
    assert set(focus_groups(data).iloc[0][["group", "reference"]]) == {"F", "M"}


@pytest.fixture
def settled(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def of(table, dataset, **config):
        table.to_csv("t.csv", index=False)
        config |= {"study": "s", "datasets": {"d": DATASET | dataset | {"file": "t.csv"}}}
        given = Study.load(config)
        study, found = settled_study(given, config, lambda grid: settle(given, grid, {}))
        return study, found.notes

    return of


@pytest.mark.parametrize("config", [{}, {"left_out": {}}])
def test_a_study_finds_the_person_that_its_config_does_not_name(settled, config):
    study, notes = settled(staff(), {"drop": ["employee_number"]}, **config)
    assert study.datasets["d"].person == "employee_number"
    assert "'employee_number' count as one person" in " ".join(notes)
    assert settled(staff(), {"person": "none"}, **config)[0].datasets["d"].person is None


def test_no_sampler_gives_a_few_people_the_weight_of_a_group(settled):
    table, dataset = strangers(), CROSSED | {"intersect": False}
    assert "oversampling-protected" in settled(table, dataset)[0].grid.samplers
    table.loc[10:29, ["sex", "race"]] = "M", "C"
    table.loc[0, ["sex", "race"]] = "F", "C"
    study, _ = settled(table, dataset)
    assert study.grid.samplers == [
        "without-resampling",
        "undersampling-label",
        "oversampling-label",
    ]
    assert "reveal their outcomes" in study.left_out["oversampling-protected"]


def initialised(folder, table, **options):
    table.to_csv(folder / "t.csv", index=False)
    init.main(str(folder / "t.csv"), "y", "1", ["sex"], str(folder / "s.yaml"), **options)
    return yaml.safe_load((folder / "s.yaml").read_text())["datasets"]["t"]


@pytest.mark.parametrize("names", [{}, {"employee": "wer", "employee_number": "kennung"}])
def test_init_leaves_out_every_identifier_of_a_repeating_person(tmp_path, capsys, names):
    table = staff().rename(columns=names)
    dataset = initialised(tmp_path, table)
    assert dataset["drop"] == list(table.columns[:2])
    assert dataset["person"] in dataset["drop"]
    assert "count as one person" in capsys.readouterr().out


@pytest.mark.parametrize("person", ["none", "employee"])
def test_init_takes_the_users_word(tmp_path, person):
    dataset = initialised(tmp_path, staff(), person=person)
    assert (dataset["person"], dataset["drop"]) == (person, ["employee", "employee_number"])


def test_init_takes_no_share_or_job_for_a_person(tmp_path, capsys):
    rng, table = np.random.default_rng(1), strangers()
    table["PctNoPhone"], table["job_id"] = rng.integers(0, 50, 300) / 100, rng.integers(0, 60, 300)
    table["calls_mobile"], table["phone"] = rng.integers(0, 50, 300), 5550100 + 7 * table.index
    dataset = initialised(tmp_path, table)
    assert (dataset["person"], dataset["drop"]) == (None, ["job_id", "phone"])
    assert "Each row counts as a different person" in capsys.readouterr().out


def test_how_the_table_was_read_is_told_by_init_and_before_a_run(tmp_path, capsys, settled):
    table = strangers().assign(y=lambda it: it["y"].map({1: "1"}), share=lambda it: it.index)
    table["share"] = (table["share"] % 40).astype(str) + "%"
    dataset = initialised(tmp_path, table, blank_label="unfavourable")
    assert dataset["blank_label"] == "unfavourable"
    for told in capsys.readouterr().out, " ".join(settled(table, dataset)[1]):
        assert "blanks in column 'y' count as '0'" in told
        assert "'share' is read in per cent" in told


def test_names_are_told_by_people_not_rows():
    person = np.repeat(np.arange(12), 30)
    column = pd.Series([f"N{it}" for it in person], name="wer")
    assert (kinds.kind(column), kinds.kind(column, person)) == (kinds.CATEGORY, kinds.IDENTIFIER)


def test_a_whole_study_without_init_names_nobody_and_measures_no_lone_person(tmp_path, snakemake):
    table = staff()
    table.loc[:11, "sex"] = None
    table.to_csv(tmp_path / "t.csv", index=False)
    grid = {"samplers": ["without-resampling"], "learners": ["DT"]}
    config = {
        "study": "s",
        "seeds": 1,
        "grid": grid,
        "datasets": {"d": DATASET | {"file": "t.csv"}},
    }
    done, results = snakemake(tmp_path, config), tmp_path / "results/s"
    texts = [done.stdout, done.stderr]
    for file in results.rglob("*.*"):
        if "private" not in file.relative_to(results).parts and file.suffix not in (".png", ".pdf"):
            texts.append(
                pd.read_parquet(file).to_csv() if file.suffix == ".parquet" else file.read_text()
            )
    assert not any("Plantedname" in text for text in texts)
    assert "count as one person" in (results / "summary.txt").read_text()
    assert "no measurement counts them" in (results / "report.html").read_text()
    counts = Tally.of(RecordFile(next(results.rglob("counts.arrow")), Counted)).counts["own"]
    assert counts[:5].sum() == len(table) - 12  # one configuration's five folds
