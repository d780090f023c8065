"""Files of records whose fields are names, numbers or arrays, such as one per fitted model.

They are compressed Arrow files (`pandas.read_feather` opens them), written and read a few
megabytes at a time. Columns are built on raw buffers because pyarrow's own converters import
pandas, which takes longer than most training jobs.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa

from fairstudy.core import formats

Record = TypeVar("Record", bound=NamedTuple)
_BATCH_BYTES = 4 << 20


class Records(Generic[Record]):
    """Records in memory. They can be gone through again, and looked up by their keys."""

    def __init__(self, records: Iterable[Record]) -> None:
        self._held = list(records)
        self._indexes: dict[tuple[str, ...], dict[tuple, list[int]]] = {}

    def __iter__(self) -> Iterator[Record]:
        return iter(self._held)

    def where(self, **keys: Any) -> list[Record]:
        names = tuple(keys)
        if names not in self._indexes:
            index = self._indexes[names] = {}
            for place, values in enumerate(self._keys(names)):
                index.setdefault(values, []).append(place)
        return [self._at(place) for place in self._indexes[names].get(tuple(keys.values()), [])]

    def _keys(self, names: tuple[str, ...]) -> Iterable[tuple]:
        return (tuple(getattr(record, name) for name in names) for record in self._held)

    def _at(self, place: int) -> Record:
        return self._held[place]


class RecordFile(Records[Record]):
    """The same for a file, of which a few megabytes are held at a time."""

    def __init__(self, path: str | Path, kind: type[Record]) -> None:
        super().__init__([])
        self._path, self._kind = str(path), kind
        self._first = 0  # the place of the first record that is held
        self._starts: list[int] = []  # the place of each batch's first record

    def __iter__(self) -> Iterator[Record]:
        with pa.OSFile(self._path) as file:
            reader = self._reader(file)
            for position in range(reader.num_record_batches):
                yield from self._records(reader.get_batch(position))

    def _keys(self, names: tuple[str, ...]) -> Iterable[tuple]:
        keys: list[tuple] = []
        with pa.OSFile(self._path) as file:
            fields = [self._reader(file).schema.names.index(name) for name in names]
            reader, self._starts = self._reader(file, included_fields=fields), []
            for position in range(reader.num_record_batches):
                self._starts.append(len(keys))
                batch = reader.get_batch(position)
                keys += zip(*(batch[name].to_pylist() for name in names), strict=True)
        return keys

    def _at(self, place: int) -> Record:
        if not 0 <= place - self._first < len(self._held):
            position = bisect_right(self._starts, place) - 1
            with pa.OSFile(self._path) as file:
                self._held = self._records(self._reader(file).get_batch(position))
            self._first = self._starts[position]
        return self._held[place - self._first]

    def _reader(self, file: pa.OSFile, **options: Any) -> pa.ipc.RecordBatchFileReader:
        reader = pa.ipc.open_file(file, options=pa.ipc.IpcReadOptions(use_threads=False, **options))
        formats.check(reader.schema.metadata, self._path)
        return reader

    def _records(self, batch: pa.RecordBatch) -> list[Record]:
        stored = batch.schema.names
        columns = (
            _values(batch[name]) if name in stored else [None] * len(batch)
            for name in self._kind._fields
        )
        return list(map(self._kind._make, zip(*columns, strict=True)))


def write_records(path: str | Path, records: Iterable[NamedTuple]) -> None:
    """Write records of one kind. Arrays are stored flat, and fields that are None not at all."""
    batches = _batches(records)
    first = next(batches)
    schema = first.schema.with_metadata(formats.STAMP)
    options = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)
    with pa.ipc.new_file(str(path), schema, options=options) as writer:
        for batch in chain([first], batches):
            writer.write_batch(batch)


def _batches(records: Iterable[NamedTuple]) -> Iterator[pa.RecordBatch]:
    held: list[NamedTuple] = []
    size = 0
    for record in records:
        if size > _BATCH_BYTES:
            yield _batch(held)
            held, size = [], 0
        held.append(record)
        size += sum([value.nbytes for value in record if isinstance(value, np.ndarray)])
    yield _batch(held)


def _batch(records: list[NamedTuple]) -> pa.RecordBatch:
    fields = zip(records[0]._fields, zip(*records, strict=True), strict=True)
    columns = {name: _column(values) for name, values in fields if values[0] is not None}
    return pa.RecordBatch.from_arrays(list(columns.values()), list(columns))


def _column(values: tuple[Any, ...]) -> pa.Array:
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
