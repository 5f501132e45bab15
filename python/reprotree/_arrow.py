"""Whatever has Arrow's C stream interface, and Parquet through PyArrow."""

import ctypes
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ._calls import CData, create
from ._context import Execution, open_context
from ._native import ffi, lib

_open_capsule = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def is_arrow(data: object) -> bool:
    return hasattr(type(data), "__arrow_c_stream__") or isinstance(
        data, getattr(sys.modules.get("pyarrow"), "Array", ())
    )


def import_stream(data: Any, schema: CData, execution: Execution) -> CData:
    """An rt_table of its columns, which keeps alive what it borrows from them."""
    if not hasattr(data, "__arrow_c_stream__"):
        data = sys.modules["pyarrow"].chunked_array([data])
    capsule = data.__arrow_c_stream__()
    stream = ffi.cast("void *", _open_capsule(capsule, b"arrow_array_stream"))
    return create("rt_table", lib.rt_table_from_arrow, open_context(execution), stream, schema)


def list_paths(data: Any) -> list[str]:
    """Empty unless it is a path, or a list of them."""
    listed = data if isinstance(data, list | tuple) else [data]
    are_paths = all(isinstance(path, str | os.PathLike) for path in listed)
    return [os.fspath(path) for path in listed] if are_paths else []


def _is_parquet(path: Path) -> bool:
    if not path.is_file():
        return path.is_dir()
    with path.open("rb") as file:
        return file.read(5) == b"PAR1\x15"


def open_parquet(paths: Sequence[str]) -> Any:
    """A stream of their rows, or None unless all are Parquet files or folders."""
    if not paths or not all(_is_parquet(Path(path)) for path in paths):
        return None
    import pyarrow
    from pyarrow.dataset import dataset

    parts = [dataset(path, format="parquet", partitioning="hive") for path in paths]
    # By itself it would take the columns of whichever file comes first, and drop the others'.
    schemas = [file.physical_schema for part in parts for file in part.get_fragments()]
    schemas += [part.schema for part in parts]
    shared = pyarrow.unify_schemas(schemas, promote_options="permissive")
    return dataset(
        [dataset(path, shared, "parquet", partitioning="hive") for path in paths]
    ).to_table()
