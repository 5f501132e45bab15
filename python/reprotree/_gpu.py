"""Arrays in a GPU's memory, as the CUDA array interface describes them.

CuPy, PyTorch, JAX, Numba and cuDF's series all offer it.
"""

import contextlib
import dataclasses
import math
import sys
from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ._calls import CData, c_type, check, create, is_of, pointer
from ._context import Execution, open_context
from ._native import ffi, lib


def _packed_strides(shape: Sequence[int], itemsize: int) -> tuple[int, ...]:
    return tuple(itemsize * math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


@dataclasses.dataclass(frozen=True)
class GpuArray:
    """A view of another library's array, or memory of our own for one of its results."""

    address: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    dtype: np.dtype[Any]
    owner: Any

    @classmethod
    def empty(cls, shape: Sequence[int], dtype: DTypeLike = np.float64) -> Self:
        """On the current GPU."""
        kind = np.dtype(dtype)
        memory = create("rt_gpu_memory", lib.rt_gpu_memory_create, math.prod(shape) * kind.itemsize)
        strides = _packed_strides(shape, kind.itemsize)
        return cls(int(ffi.cast("uintptr_t", memory)), tuple(shape), strides, kind, memory)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        return {
            "version": 3,
            "data": (self.address, False),
            "shape": self.shape,
            "strides": self.strides,
            "typestr": self.dtype.str,
            "stream": None,  # no work is outstanding
        }

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def cells(self) -> CData:
        return ffi.cast("void *", self.address)

    @property
    def holds_floats(self) -> bool:
        """Whether it has some, as kernels can read them."""
        return (
            self.dtype in (np.float32, np.float64)
            and self.size > 0
            and len(self.shape) <= lib.RT_MOST_AXES
            and all(offset % self.dtype.itemsize == 0 for offset in (self.address, *self.strides))
        )

    def transposed(self, axes: Sequence[int]) -> Self:
        shape, strides = tuple(self.shape[a] for a in axes), tuple(self.strides[a] for a in axes)
        return dataclasses.replace(self, shape=shape, strides=strides)


def on_gpu(data: Any) -> GpuArray | None:
    """A view of it, if that is where it is. One that we cannot reach is left to convert itself."""
    if not isinstance(getattr(data, "__cuda_array_interface__", None), dict):
        return None
    if lib.rt_gpu_check() != lib.RT_OK and hasattr(data, "__array__"):
        return None
    if is_of(data, "torch", "Tensor"):
        data = data.resolve_neg()  # its interface would leave out a negation that it has put off
    described = data.__cuda_array_interface__
    if described.get("mask") is not None:
        raise TypeError("an array on a GPU cannot have a mask; put NaN in its missing cells")
    shape, dtype = tuple(described["shape"]), np.dtype(described["typestr"])
    if dtype.kind in "OV":
        raise TypeError("an array on a GPU has a type that NumPy lacks; convert it to float32")
    strides = described.get("strides") or _packed_strides(shape, dtype.itemsize)
    return GpuArray(described["data"][0] or 0, shape, tuple(strides), dtype, data)


@contextlib.contextmanager
def beside(array: GpuArray, execution: Execution | None = None) -> Iterator[CData]:
    """A context on the array's GPU, once all earlier work there is done."""
    previous = ffi.new("int *")
    check(lib.rt_gpu_enter(previous, array.cells))
    try:
        yield open_context({**(execution or {}), "device": "cuda"})
    finally:
        check(lib.rt_gpu_leave(previous[0]))


def is_held(array: GpuArray, context: CData) -> bool:
    """Whether the context's kernels may read it, from now on."""
    with beside(array) as own:
        gpu = lib.rt_context_gpu(context)
        return bool(gpu) and gpu.ordinal == lib.rt_context_gpu(own).ordinal


def pack(array: GpuArray, dtype: DTypeLike, context: CData) -> GpuArray:
    """A copy of floats, end to end."""
    packed = GpuArray.empty(array.shape, dtype)
    members = array.cells, c_type(array.dtype), len(array.shape), array.shape, array.strides
    check(lib.rt_gpu_pack(packed.cells, c_type(dtype), context, ffi.new("rt_strided *", members)))
    return packed


def fetch(array: GpuArray) -> NDArray[Any]:
    """A copy on the host. The gaps between cells come too, unless floats are mostly gaps."""
    if not array.size:
        return np.empty(array.shape, array.dtype)
    reaches = [(n - 1) * stride for n, stride in zip(array.shape, array.strides, strict=True)]
    lowest = sum(reach for reach in reaches if reach < 0)
    length = sum(map(abs, reaches)) + array.dtype.itemsize
    with beside(array) as context:
        if array.holds_floats and length > 2 * array.size * array.dtype.itemsize:
            return fetch(pack(array, array.dtype, context))
        span, first = np.empty(length, np.uint8), ffi.cast("void *", array.address + lowest)
        check(lib.rt_fetch(pointer(span), context, first, length))
    return np.ndarray(array.shape, array.dtype, span, -lowest, array.strides)


def on_host(data: Any) -> Any:
    """Anything but an array on a GPU stays as it is."""
    return fetch(array) if (array := on_gpu(data)) else data


def send(values: NDArray[Any], context: CData) -> GpuArray:
    cells, sent = np.ascontiguousarray(values), GpuArray.empty(values.shape, values.dtype)
    check(lib.rt_gpu_write(sent.cells, context, pointer(cells), cells.nbytes))
    return sent


def in_kind(results: Any, given: GpuArray | None) -> Any:
    """An array goes beside `given`, if that is CuPy's or PyTorch's. All else goes to the host."""
    if given and results.shape and is_of(given.owner, "cupy", "ndarray"):
        with given.owner.device:
            return sys.modules["cupy"].asarray(results)
    if given and results.shape and is_of(given.owner, "torch", "Tensor"):
        return sys.modules["torch"].as_tensor(results, device=given.owner.device)
    return fetch(results) if isinstance(results, GpuArray) else results
