"""Format 1: a pickle, read as a description. Nothing that it names is imported or called."""

import io
import pickle
import pickletools
from collections.abc import Callable
from typing import Any

import numpy as np

from fairstudy.pipeline.storage import known, values
from fairstudy.pipeline.storage.inert import Description, Names

_TAG_OF = known.TAG_OF | {
    "fairstudy.fitting.model.Model": "model",
    "fairstudy.data.encoder.Encoder": "encoder",
    "fairstudy.trees.ensemble.Tree": "categorical-nodes",
}
# Classes that are only mentioned to the reconstructors below, which have no use for them.
_MENTIONED = {
    "numpy.ndarray",
    "numpy.ma.MaskedArray",
    "numpy.random._mt19937.MT19937",
    "numpy.random._pcg64.PCG64",
    "numpy.random.bit_generator.SeedSequence",
    "pandas.arrays.NumpyExtensionArray",
}
# Python 3 does not write these, and their argument would set the size of the unpickler's memory.
_REFUSED_OPCODES = {"PUT", "BINPUT", "LONG_BINPUT"}


def read(pickled: bytes) -> Description:
    if any(opcode.name in _REFUSED_OPCODES for opcode, _, _ in pickletools.genops(pickled)):
        raise ValueError("its pickle is of a kind that fairstudy never wrote")
    unpickler = _Unpickler(pickled)
    return Description(unpickler.load(), unpickler.names)


class _Unpickler(pickle.Unpickler):
    def __init__(self, pickled: bytes) -> None:
        super().__init__(io.BytesIO(pickled))
        self.names = Names()

    def find_class(self, module: str, name: str) -> Any:
        location = f"{module}.{name}"
        return self.names[_TAG_OF.get(location) or known.match(location, known.ALL) or location]


def _dtype(code: str, *_: Any, state: tuple) -> np.dtype:
    """From the fields alone: the stored flags could hide that a dtype holds pointers."""
    _version, byte_order, subarray, names, fields, size = state[:6]
    if subarray:
        return np.dtype(subarray)
    if names is None:
        return np.dtype(code).newbyteorder(byte_order)
    formats, offsets = [fields[it][0] for it in names], [fields[it][1] for it in names]
    return np.dtype({"names": names, "formats": formats, "offsets": offsets, "itemsize": size})


def _array(*_: Any, state: tuple) -> np.ndarray:
    _version, shape, dtype, is_fortran, data = state
    return values.array(shape, dtype, is_fortran, data)


def _array_of_buffer(data: bytes, dtype: np.dtype, shape: tuple, order: str) -> np.ndarray:
    return values.array(shape, dtype, order == "F", data)


def _masked_array(*_: Any, state: tuple) -> np.ndarray:
    _version, shape, dtype, is_fortran, data, mask, _fill = state
    return np.ma.MaskedArray(
        values.array(shape, dtype, is_fortran, data),
        values.array(shape, np.dtype(bool), is_fortran, mask),
    )


def _unused(*_: Any, state: Any = None) -> None:
    return None


# What stands in for each of the reconstructors that NumPy and pandas name in a pickle.
MAKERS: dict[str, Callable] = {
    "numpy.dtype": _dtype,
    "numpy._core.multiarray._reconstruct": _array,
    "numpy._core.multiarray.scalar": values.scalar,
    "numpy._core.numeric._frombuffer": _array_of_buffer,
    "numpy.ma.core._mareconstruct": _masked_array,
    "numpy.random._pickle.__bit_generator_ctor": lambda _, state: state[0],
    "numpy.random._pickle.__generator_ctor": values.generator,
    "numpy.random._pickle.__randomstate_ctor": lambda _, state: values.random_state(state),
    "numpy.random.bit_generator.__pyx_unpickle_SeedSequence": _unused,
    # A suppressed column's constant was wrapped by pandas. The bare array serves as well.
    "pandas._libs.arrays.__pyx_unpickle_NDArrayBacked": lambda *_, state: state[1],
    "pandas.core.dtypes.dtypes.NumpyEADtype": _unused,
    "builtins.bytearray": values.byte_array,
    "tree-nodes": values.MAKERS["tree-nodes"],
    **dict.fromkeys(_MENTIONED, _unused),
}
