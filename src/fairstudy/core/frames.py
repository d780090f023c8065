"""Stored tables: Parquet files that carry the format version."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from fairstudy.core import formats


def write_frame(path: str | Path, frame: pd.DataFrame) -> None:
    table = pa.Table.from_pandas(frame, preserve_index=False)
    stamped = table.replace_schema_metadata(table.schema.metadata | formats.STAMP)
    pq.write_table(stamped, path, compression="zstd")


def read_frame(path: str | Path) -> pd.DataFrame:
    """Open a stored table, such as `metrics.parquet`, after checking its format version."""
    table = pq.ParquetFile(path).read()
    formats.check(table.schema.metadata, path)
    return table.to_pandas()
