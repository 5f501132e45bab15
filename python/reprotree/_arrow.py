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


def _partitioning(path: str, fragments: list[Any]) -> str | None:
    """Folders such as year=2024 add a column, unless the files have it too, as Polars' do."""
    folders = {part for file in fragments for part in Path(file.path).relative_to(path).parts[:-1]}
    keys = {folder.partition("=")[0] for folder in folders if "=" in folder}
    return None if all(keys <= set(file.physical_schema.names) for file in fragments) else "hive"


def open_parquet(paths: Sequence[str]) -> Any:
    """A table of their rows, or None unless all are Parquet files or folders."""
    if not paths or not all(_is_parquet(Path(path)) for path in paths):
        return None
    import pyarrow
    from pyarrow.dataset import dataset

    files = {path: list(dataset(path, format="parquet").get_fragments()) for path in paths}
    ways = {path: _partitioning(path, fragments) for path, fragments in files.items()}
    # By itself it would follow whichever file comes first, and fill what others lack with nulls.
    stored = [(file.physical_schema, file.path) for own in files.values() for file in own]
    stored.sort(key=lambda pair: pair[0].names)
    for schema, path in stored:
        if odd := set(schema.names) ^ set(stored[0][0].names):
            raise ValueError(f"only one of {stored[0][1]} and {path} has the column {min(odd)!r}")
    schemas = [schema for schema, _ in stored]
    schemas += [dataset(path, format="parquet", partitioning=ways[path]).schema for path in paths]
    shared = pyarrow.unify_schemas(schemas, promote_options="permissive")
    parts = [dataset(path, shared, "parquet", partitioning=ways[path]) for path in paths]
    return dataset(parts).to_table()
