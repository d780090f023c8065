"""NumPy's objects as plain parts, and back. NumPy's own unpickling believes what it is told."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.format import descr_to_dtype, dtype_to_descr
from sklearn.utils import check_array

from fairstudy.pipeline.storage.checks import checked_tree

_BIT_GENERATORS = {"MT19937": np.random.MT19937, "PCG64": np.random.PCG64}
_TWISTER_WORDS = 624
# Boosting on categories holds this one partial function. No other can be loaded without trust.
_AMOUNTS_CHECK = check_array, (), {"dtype": [np.float64], "ensure_all_finite": False}


def parts(value: Any) -> tuple[str, tuple] | None:
    """The maker and the arguments that give `value` back, or None if no maker does."""
    kind = type(value)
    if kind is np.ndarray:
        order: Any = "F" if np.isfortran(value) else "C"
        data = value.ravel().tolist() if value.dtype == object else value.tobytes(order)
        return "array", (value.shape, value.dtype, order == "F", data)
    if kind is np.ma.MaskedArray:
        return "masked-array", (np.asarray(value.data), np.ma.getmaskarray(value))
    if isinstance(value, np.generic):
        return "scalar", (value.dtype, value.tobytes())
    if isinstance(value, np.dtype):
        return "dtype", (dtype_to_descr(value),)
    if kind is np.random.RandomState:
        return "random-state", (value.get_state(legacy=False),)
    if kind is np.random.Generator:
        return "generator", (value.bit_generator.state,)
    if kind is bytearray:
        return "bytearray", (bytes(value),)
    if kind is partial and (value.func, value.args, value.keywords) == _AMOUNTS_CHECK:
        return "amounts-check", ()
    return None


def array(shape: tuple, dtype: np.dtype, is_fortran: bool, data: Any) -> np.ndarray:
    """`frombuffer` refuses any dtype with objects, so no bytes of a file become a pointer."""
    order: Any = "F" if is_fortran else "C"
    if isinstance(data, list) and np.dtype(dtype).kind == "O":
        return np.fromiter(data, object, len(data)).reshape(shape).copy(order)
    return np.frombuffer(data, dtype).reshape(shape, order=order).copy(order)


def scalar(dtype: np.dtype, data: bytes) -> Any:
    if dtype.itemsize == 0:  # empty text
        return dtype.type()
    return np.frombuffer(data, dtype)[0]


def random_state(state: dict) -> np.random.RandomState:
    made = np.random.RandomState(_bit_generator(state))
    made.set_state(state)
    return made


def generator(state: dict) -> np.random.Generator:
    return np.random.Generator(_bit_generator(state))


def _bit_generator(state: Any) -> np.random.BitGenerator:
    if not 0 <= state["state"].get("pos", 0) <= _TWISTER_WORDS:
        raise ValueError("a random generator's position is out of range")
    made = _BIT_GENERATORS[state["bit_generator"]](0)
    made.state = state
    return made


def byte_array(data: bytes = b"") -> bytearray:
    return bytearray(memoryview(data))  # a number would be taken for a size


MAKERS: dict[str, Callable] = {
    "array": array,
    "masked-array": lambda data, mask: np.ma.MaskedArray(data, mask),
    "scalar": scalar,
    "dtype": descr_to_dtype,
    "random-state": random_state,
    "generator": generator,
    "bytearray": byte_array,
    "amounts-check": lambda: partial(check_array, **_AMOUNTS_CHECK[2]),
    "tree-nodes": checked_tree,
}
