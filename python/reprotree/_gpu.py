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

from ._calls import CData, check, create, pointer
from ._context import Execution, open_context
from ._native import ffi, lib


def _packed_strides(shape: Sequence[int], itemsize: int) -> tuple[int, ...]:
    return tuple(itemsize * math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


@dataclasses.dataclass(frozen=True)
class GpuArray:
    """An array on a GPU. Give it to `cupy.asarray`, or to the like of another library."""

    address: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    dtype: np.dtype[Any]
    owner: object = dataclasses.field(repr=False)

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
            "data": (self.address if self.size else 0, False),
            "shape": self.shape,
            "strides": self.strides,
            "typestr": self.dtype.str,
            "stream": None,  # no work is outstanding
        }

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("an array on a GPU cannot be read without a copy")
        return np.asarray(fetch(self), dtype)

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


def on_gpu(data: object) -> GpuArray | None:
    """A view of it, if that is where it is."""
    described = getattr(data, "__cuda_array_interface__", None)
    if not isinstance(described, dict):
        return None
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
    check(lib.rt_gpu_enter(previous, array.cells if array.size else ffi.NULL))
    try:
        yield open_context({**(execution or {}), "device": "cuda"})
    finally:
        check(lib.rt_gpu_leave(previous[0]))


def fetch(array: GpuArray) -> NDArray[Any]:
    """A copy on the host. All from its lowest byte to its highest crosses the bus."""
    if not array.size:
        return np.empty(array.shape, array.dtype)
    reaches = [(n - 1) * stride for n, stride in zip(array.shape, array.strides, strict=True)]
    lowest = sum(reach for reach in reaches if reach < 0)
    span = np.empty(sum(map(abs, reaches)) + array.dtype.itemsize, np.uint8)
    with beside(array) as context:
        first = ffi.cast("void *", array.address + lowest)
        check(lib.rt_fetch(pointer(span), context, first, span.size))
    return np.ndarray(array.shape, array.dtype, span, -lowest, array.strides)


def send(values: NDArray[Any], context: CData) -> GpuArray:
    cells, sent = np.ascontiguousarray(values), GpuArray.empty(values.shape, values.dtype)
    check(lib.rt_gpu_write(sent.cells, context, pointer(cells), cells.nbytes))
    return sent


def in_kind(results: GpuArray, given: GpuArray) -> Any:
    """As an array of the library that `given` came from, without a copy."""
    cupy, torch = sys.modules.get("cupy"), sys.modules.get("torch")
    if cupy and isinstance(given.owner, cupy.ndarray):
        return cupy.asarray(results)
    if torch and isinstance(given.owner, torch.Tensor):
        return torch.as_tensor(results, device=given.owner.device)
    return results


def returned(results: Any, given: GpuArray | None) -> Any:
    """An array from the host goes to where `given` is. A single number stays."""
    if given is None or not results.ndim:
        return results
    with beside(given) as context:
        return in_kind(send(results, context), given)
