"""The tasks that prepare a dataset."""

from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from typing import Any, TypeVar, cast

from fairstudy.config.dataset import Dataset
from fairstudy.config.download import DOWNLOAD, Download
from fairstudy.config.study import Study
from fairstudy.core.tasks import Kind, Output, Result, Task
from fairstudy.data.records import Amounts, Encoded, Folds, HeldBack, Part
from fairstudy.study.batches import MAIN, Batch, Span, seed_blocks, splits_folder
from fairstudy.study.budget import quarter_blocks
from fairstudy.study.kinds import Frame, Json, RecordsOf

Method = TypeVar("Method", bound=Callable[..., Any])


def once(method: Method) -> Method:
    """The same arguments give the very same task."""

    @wraps(method)
    def remembering(self: "DataWiring", *arguments: Any) -> Any:
        key = method.__name__, *arguments
        if key not in self.made:
            self.made[key] = method(self, *arguments)
        return self.made[key]

    return cast(Method, remembering)


def working_file(path: str, kind: Kind) -> Output:
    return Output(path, kind, is_linked=True)


def only_result(rule: str, function: str, output: Output, about: dict, **arguments: Any) -> Result:
    return Task(rule, f"fairstudy.{function}", arguments, {"result": output}, about)["result"]


class DataWiring:
    def __init__(
        self,
        study: Study,
        checksums: Mapping[str, str] | None = None,
        frames: Mapping[str, Any] | None = None,
        earlier_seeds: Sequence[Span] = (),
    ) -> None:
        """`checksums` are those of the user's files, and `frames` stand in for datasets' files."""
        self.study, self.checksums, self.frames = study, checksums or {}, frames or {}
        self.earlier_seeds = earlier_seeds
        self.made: dict[tuple, Any] = {}

    def batches(self, name: str, splits: Span = MAIN) -> list[Batch]:
        study = self.study
        if splits == MAIN:
            blocks = seed_blocks(study.seeds, study.seeds_per_job, self.earlier_seeds)
        else:
            assert study.replication
            blocks = seed_blocks(study.replication.seeds, study.seeds_per_job)
        return [Batch(name, splits, seeds) for seeds in blocks]

    def quartered(self, name: str) -> list[Batch]:
        return [Batch(name, MAIN, seeds, quartered=True) for seeds in quarter_blocks(self.study)]

    def sources(self, name: str) -> list[Any]:
        file, *test_file = self.study.datasets[name].files
        return [self.frames.get(name, file), *test_file]

    def downloads(self, name: str) -> dict[str, Download]:
        files = [it for it in self.sources(name) if isinstance(it, str) and it.startswith(DOWNLOAD)]
        names = [file.removeprefix(DOWNLOAD) for file in files]
        return {it: self.study.downloads[it] for it in names}

    @once
    def download(self, name: str) -> Result:
        receipt = Output(f"downloads/{name}.json", Json())
        function, wanted = "data.download.fetch_all", self.downloads(name)
        return only_result("download", function, receipt, {"dataset": name}, downloads=wanted)

    @once
    def split(self, name: str, splits: Span) -> Task:
        dataset, folder = self.study.datasets[name], splits_folder(name, splits)
        own = {it: self.checksums[it] for it in dataset.files if it in self.checksums}
        arguments = {
            "name": name,
            "dataset": _modelled(dataset, preparation={"missing": dataset.preparation.missing}),
            "sources": self.sources(name),
            "downloads": self.downloads(name),
            "checksums": self.download(name) if self.downloads(name) else {},
            "own_checksums": own,
            "splits": splits.numbers,
        }
        outputs = {
            "table": working_file(f"{folder}/table.parquet", Frame()),
            "parts": working_file(f"{folder}/parts.arrow", RecordsOf(Part)),
            "test": working_file(f"{folder}/test.arrow", RecordsOf(HeldBack)),
            "heads": working_file(
                f"{folder}/heads.json", Json("fairstudy.data.headcount.HeadCount")
            ),
        }
        function, about = (
            "fairstudy.study.split.filter_and_split",
            {"dataset": name, "splits": splits},
        )
        return Task("filter_and_split", function, arguments, outputs, about)

    @once
    def cohort(self, name: str, splits: Span) -> Result:
        path = f"{splits_folder(name, splits)}/cohort.json"
        return only_result(
            "filter_and_split",
            "data.cohort.cohort_of",
            working_file(path, Json("fairstudy.data.cohort.Cohort")),
            {"dataset": name},
            heads=self.split(name, splits)["heads"],
            dataset=self.untitled(name),
            fewest=self.study.fewest,
        )

    @once
    def folds(self, batch: Batch) -> Result:
        """Under one seed, every configuration of a dataset uses the same folds."""
        function, settings = "data.split.assign_folds", {"folds": self.study.folds}
        if batch.quartered:
            function, settings = "data.quarters.assign_quarters", {}
        return only_result(
            "filter_and_split",
            function,
            working_file(f"{batch.folder}/folds.arrow", RecordsOf(Folds)),
            batch._asdict(),
            name=batch.dataset,
            parts=self.split(batch.dataset, batch.splits)["parts"],
            seeds=batch.seeds.numbers,
            **settings,
        )

    @once
    def encoded(self, batch: Batch) -> Result:
        split = self.split(batch.dataset, batch.splits)
        return only_result(
            "encode",
            "data.encode.encode",
            working_file(f"{batch.folder}/encoded.arrow", RecordsOf(Encoded)),
            batch._asdict(),
            table=split["table"],
            parts=split["parts"],
            folds=self.folds(batch),
            dataset=_modelled(self.study.datasets[batch.dataset]),
        )

    @once
    def amounts(self, name: str, splits: Span) -> Result:
        split = self.split(name, splits)
        return only_result(
            "encode",
            "data.encode.amounts",
            working_file(f"{splits_folder(name, splits)}/amounts.arrow", RecordsOf(Amounts)),
            {"dataset": name, "splits": splits},
            table=split["table"],
            parts=split["parts"],
        )

    def untitled(self, name: str) -> Dataset:
        return self.study.datasets[name].model_copy(update={"title": None})


def _modelled(dataset: Dataset, **changes: Any) -> Dataset:
    """The dataset without the settings that only say what is compared, and how scores are cut."""
    unused: dict = dict.fromkeys(["title", "intersect", "decision"], True)
    given = dataset.model_dump(exclude=unused | {"baseline": {"threshold"}}, exclude_defaults=True)
    for attribute in given["sensitive"].values():
        if "others" not in attribute:  # which merges all groups but the reference
            attribute.pop("reference", None)
    return Dataset.parse(given | changes)
