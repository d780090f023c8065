"""Files of records whose fields are names, numbers or arrays, such as one per fitted model.

They are compressed Arrow files (`pandas.read_feather` opens them), written and read a few
megabytes at a time. Columns are built on raw buffers because pyarrow's own converters import
pandas, which takes longer than most training jobs.
"""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from fairstudy.core import formats

Record = dict[str, Any]
_BATCH_BYTES = 4 << 20


def write_records(path: str, records: Iterable[Record]) -> None:
    """Write records that all have the same fields. Arrays are stored flat."""
    batches = _batches(records)
    first = next(batches)
    schema = first.schema.with_metadata(formats.STAMP)
    options = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)
    with pa.ipc.new_file(str(path), schema, options=options) as writer:
        for batch in chain([first], batches):
            writer.write_batch(batch)


def read_records(path: str) -> Iterator[Record]:
    with pa.OSFile(str(path)) as file:
        reader = pa.ipc.open_file(file, options=pa.ipc.IpcReadOptions(use_threads=False))
        formats.check(reader.schema.metadata, path)
        for position in range(reader.num_record_batches):
            batch = reader.get_batch(position)
            for values in zip(*map(_values, batch.columns), strict=True):
                yield dict(zip(reader.schema.names, values, strict=True))


def read_by_split(path: str | None) -> dict[int, Record]:
    return {record["split"]: record for record in read_records(path)} if path else {}


def _batches(records: Iterable[Record]) -> Iterator[pa.RecordBatch]:
    held: list[Record] = []
    size = 0
    for record in records:
        if size > _BATCH_BYTES:
            yield _batch(held)
            held, size = [], 0
        held.append(record)
        size += sum(getattr(value, "nbytes", 8) for value in record.values())
    yield _batch(held)


def _batch(records: list[Record]) -> pa.RecordBatch:
    names = list(records[0])
    columns = [_column([record[name] for record in records]) for name in names]
    return pa.RecordBatch.from_arrays(columns, names)


def _column(values: list[Any]) -> pa.Array:
    if isinstance(values[0], str):
        texts = [value.encode() for value in values]
        buffers = [None, _offsets(map(len, texts)), pa.py_buffer(b"".join(texts))]
        return pa.Array.from_buffers(pa.large_string(), len(values), buffers)
    if isinstance(values[0], np.ndarray):
        flat = _numbers(np.concatenate(values, axis=None))
        buffers = [None, _offsets(value.size for value in values)]
        kind = pa.large_list(flat.type)
        return pa.Array.from_buffers(kind, len(values), buffers, children=[flat])
    return _numbers(np.array(values))


def _numbers(values: np.ndarray) -> pa.Array:
    values = values.view(np.uint8) if values.dtype == bool else values
    kind = pa.from_numpy_dtype(values.dtype)
    return pa.Array.from_buffers(kind, len(values), [None, pa.py_buffer(values)])


def _offsets(lengths: Iterable[int]) -> pa.Buffer:
    return pa.py_buffer(np.cumsum([0, *lengths], dtype=np.int64))


def _values(column: pa.Array) -> list[Any]:
    if not pa.types.is_large_list(column.type):
        return column.to_pylist()
    flat, offsets = np.from_dlpack(column.values), column.offsets.to_pylist()
    return [flat[offsets[row] : offsets[row + 1]] for row in range(len(column))]
