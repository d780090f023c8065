"""The filter-and-split stage. No identifier gets past it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fairstudy.config.dataset import Dataset
from fairstudy.config.download import Download
from fairstudy.core.errors import FairstudyError
from fairstudy.core.resources import checksum
from fairstudy.data.download import locate
from fairstudy.data.parts import held_back, training_parts
from fairstudy.data.read import Source
from fairstudy.data.select import select


def filter_and_split(
    name: str,
    dataset: Dataset,
    sources: Sequence[Source],
    downloads: dict[str, Download],
    checksums: dict[str, str],
    own_checksums: dict[str, str],
    splits: Sequence[int],
) -> dict[str, Any]:
    """The table, its training parts with their head counts, and the first split's test part.

    `checksums` are the downloads', and `own_checksums` those of the user's files when planned.
    """
    selection = select(
        [locate(it, downloads) if isinstance(it, str) else it for it in sources], dataset
    )
    for file, planned in own_checksums.items():
        if checksum(Path(file)) != planned:
            raise FairstudyError(f"{file} changed while the study was running. Run it again.")
    parts, heads = training_parts(selection, dataset, name, splits)
    heads.checksums = {Path(file).name: it for file, it in (own_checksums | checksums).items()}
    test = [held_back(selection, dataset, name, splits[0])]
    return {"table": selection.features, "parts": parts, "heads": heads, "test": test}
