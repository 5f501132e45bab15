"""Other libraries' arrays, in the emulator's memory. The host crashes if it touches them."""

import contextlib
import ctypes
import sys
import types

import numpy as np
from numpy.lib.array_utils import byte_bounds

from reprotree import _native

cuda = ctypes.CDLL(_native.__file__)
SENDING, FETCHING = 1, 2


class Counts(ctypes.Structure):
    _fields_ = [
        (name, ctypes.c_size_t)
        for name in [
            "calls",
            "allocations",
            "launches",
            "waits",
            "sent",
            "fetched",
            "live",
            "barriers",
        ]
    ]


class Emulation(ctypes.Structure):
    _fields_ = [
        (name, ctypes.c_uint64)
        for name in [
            "seed",
            "processors",
            "shared_bytes",
            "memory_bytes",
            "capability",
            "gpus",
            "no_driver",
            "no_device",
            "old_driver",
            "report",
            "failing_call",
            "failing_kernel",
            "removed_barrier",
        ]
    ]


cuda.emulator_counted.restype = Counts
counted = cuda.emulator_counted


def emulate(**settings):
    cuda.emulate(Emulation(**settings))


def current_gpu():
    ordinal = ctypes.c_int()
    assert cuda.cudaGetDevice(ctypes.byref(ordinal)) == 0
    return ordinal.value


def _copy(to, source, count, way):
    ends = ctypes.c_void_p(to), ctypes.c_void_p(source)
    assert cuda.cudaMemcpyAsync(*ends, ctypes.c_size_t(count), way, None) == 0
    assert cuda.cudaDeviceSynchronize() == 0


class Foreign:
    """A NumPy array's copy with the same strides, or a view of what has the interface."""

    device = contextlib.nullcontext()

    def __init__(self, values):
        self.base, self.memory = values, ctypes.c_void_p()
        if not isinstance(values, np.ndarray):
            self.__cuda_array_interface__ = values.__cuda_array_interface__
            return
        described = {
            key: values.__array_interface__[key] for key in ("shape", "strides", "typestr")
        }
        address = 0
        if values.size:
            low, high = byte_bounds(values)
            assert cuda.cudaMalloc(ctypes.byref(self.memory), ctypes.c_size_t(high - low)) == 0
            _copy(self.memory.value, low, high - low, SENDING)
            address = self.memory.value + values.ctypes.data - low
        self.__cuda_array_interface__ = described | {"version": 2, "data": (address, False)}

    def __del__(self):
        cuda.cudaFree(self.memory)

    def __array__(self, *_, **__):
        raise TypeError("an array on a GPU is not converted unasked")


def get(array):
    """The cells of a result, whose strides are positive."""
    described = array.__cuda_array_interface__
    shape, dtype, strides = described["shape"], np.dtype(described["typestr"]), described["strides"]
    if 0 in shape:
        return np.empty(shape, dtype)
    cells = np.prod(shape, dtype=int) * dtype.itemsize
    length = np.dot(np.subtract(shape, 1), strides) + dtype.itemsize if strides else cells
    span = np.empty(length, np.uint8)
    _copy(span.ctypes.data, described["data"][0], span.size, FETCHING)
    return np.ndarray(shape, dtype, span, strides=strides)


class Tensor(Foreign):
    is_negated = False

    def resolve_neg(self):
        return Tensor(-self.base) if self.is_negated else self


class Array(Foreign):
    """CuPy's."""


def install(monkeypatch):
    """As much of CuPy and PyTorch as the package calls."""
    cupy, torch = types.ModuleType("cupy"), types.ModuleType("torch")
    cupy.ndarray = cupy.asarray = Array
    torch.Tensor = Tensor
    torch.as_tensor = lambda data, device=None: Tensor(data) if device else get(data)
    monkeypatch.setitem(sys.modules, "cupy", cupy)
    monkeypatch.setitem(sys.modules, "torch", torch)
