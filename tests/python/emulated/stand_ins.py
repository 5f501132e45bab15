"""Other libraries' arrays, in the emulator's memory. The host crashes if it touches them."""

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


class Array:
    """A NumPy array's copy with the same strides, or a view of what has the interface."""

    device = "cuda"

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
    shape, dtype = described["shape"], np.dtype(described["typestr"])
    cells = np.empty(np.prod(shape, dtype=int), dtype)
    if cells.size:
        _copy(cells.ctypes.data, described["data"][0], cells.nbytes, FETCHING)
    return np.ndarray(shape, dtype, cells, strides=described["strides"])


def install(monkeypatch, name):
    """As much of CuPy or PyTorch as results need. Returns its class of arrays."""
    kind, library = type("Array", (Array,), {}), types.ModuleType(name)
    if name == "cupy":
        library.ndarray, library.asarray = kind, kind
    else:
        library.Tensor = kind
        library.as_tensor = lambda data, device=None: kind(data) if device else get(data)
    monkeypatch.setitem(sys.modules, name, library)
    return kind
