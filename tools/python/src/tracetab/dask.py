"""One table from many traces, on as many machines as a Dask cluster has."""

from __future__ import annotations

import hashlib
import os
import pathlib
import re
import warnings
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

import dask
import dask.dataframe
import pandas
import pyarrow
import pyarrow.parquet

from ._errors import ArgumentError, Error, SkippedTraceWarning, TraceWarning
from ._load import load
from ._table import Path

__all__ = ["read_table"]

_TABLE_KEY = b"tracetab.table"
_EMPTY_KEY = b"tracetab.empty"  # marks a column that holds only nulls, whose type says nothing
_TRACE_COLUMN = "__trace"


class _Source(NamedTuple):
    name: str  # as the caller gave it
    path: str  # absolute, since a worker has its own directory


class _Survey(NamedTuple):
    schema: pyarrow.Schema | None  # None if the trace could not be read
    warnings: list[TraceWarning]


def read_table(
    traces: Path | Iterable[Path], table: str, *, parquet: Path | None = None, **options: Any
) -> dask.dataframe.DataFrame:
    """A Dask frame of one table, with a partition for each trace and its name in `__trace`.

    `traces` is a list of paths or a folder, and `options` go to `tracetab.load()`. Each trace
    is read once now, to join the schemas. One that cannot be read is left out, with a
    `SkippedTraceWarning`. With `parquet`, that pass also writes a dataset to the folder, which the
    frame then reads; without it, the frame reads the traces again when it is computed.
    """
    sources = _sources(traces)
    folder = None if parquet is None else pathlib.Path(parquet).absolute()
    schemas = _dataset_schemas(folder, table) if folder else {}
    options = {"threads": 1, "events": table, **options, "warn": False}
    surveys: Sequence[_Survey] = _on_workers(partial(_survey, table, options, folder), sources)
    for survey in surveys:
        for warning in survey.warnings:
            warnings.warn(warning, stacklevel=2)
    found = {
        source: survey.schema
        for source, survey in zip(sources, surveys, strict=True)
        if survey.schema is not None
    }
    if not found:
        raise Error(f"no trace could be read; {surveys[0].warnings[0]}")

    if folder is None:
        schema = _join_schemas(found.values())
        return _frame(partial(_load_rows, table, options), list(found), schema)
    schemas |= {_partition(folder, source): own for source, own in found.items()}
    schema = _join_schemas(schemas.values())
    _on_workers(
        partial(_rewrite, schema), [path for path, own in schemas.items() if not own.equals(schema)]
    )
    return _frame(_read_parquet, [_partition(folder, source) for source in found], schema)


def _sources(traces: Path | Iterable[Path]) -> list[_Source]:
    if isinstance(traces, str | os.PathLike):
        given = pathlib.Path(traces)
        inside = sorted(given.iterdir()) if given.is_dir() else None
        traces = (
            [traces]
            if inside is None
            else [path for path in inside if path.is_file() and path.name[0] != "."]
        )
    names = {os.path.abspath(path): os.fsencode(path).decode(errors="replace") for path in traces}
    if not names:
        raise ArgumentError("there are no traces to read")
    return [_Source(name, path) for path, name in names.items()]


def _on_workers(function: Callable[[Any], Any], items: Sequence[Any]) -> Any:
    """Dask runs a task again if its worker dies, so every function must be safe to repeat."""
    return dask.compute(*(dask.delayed(partial(function, item))() for item in items))


def _frame(
    read: Callable[[Any], pyarrow.Table], items: Sequence[Any], schema: pyarrow.Schema
) -> dask.dataframe.DataFrame:
    readers = [partial(read, item) for item in items]
    meta = _to_pandas(schema.empty_table, schema)
    return dask.dataframe.from_map(
        partial(_to_pandas, schema=schema),
        readers,
        meta=meta,
        label="tracetab",
        enforce_metadata=False,
    )


def _to_pandas(read: Callable[[], pyarrow.Table], schema: pyarrow.Schema) -> pandas.DataFrame:
    frame: pandas.DataFrame = _conform(read(), schema).to_pandas(types_mapper=pandas.ArrowDtype)
    return frame


def _load(
    table: str, options: dict[str, Any], source: _Source
) -> tuple[pyarrow.Table, list[TraceWarning]]:
    trace = load(source.path, **options)
    trace.name = source.name
    rows = trace[table].to_arrow()
    rows = rows.append_column(
        _TRACE_COLUMN,
        pyarrow.repeat(pyarrow.scalar(source.name, pyarrow.large_string()), len(rows)),
    )
    fields = [
        pyarrow.field(
            name,
            column.type,
            metadata={_EMPTY_KEY: b""} if column.null_count == len(rows) else None,
        )
        for name, column in zip(rows.column_names, rows.columns, strict=True)
    ]
    return rows.cast(pyarrow.schema(fields, metadata={_TABLE_KEY: table})), trace.warnings


def _load_rows(table: str, options: dict[str, Any], source: _Source) -> pyarrow.Table:
    return _load(table, options, source)[0]


def _survey(
    table: str, options: dict[str, Any], folder: pathlib.Path | None, source: _Source
) -> _Survey:
    try:
        rows, faults = _load(table, options, source)
    except (Error, MemoryError) as error:
        reason = str(error).removeprefix(f"{source.path}: ") or "out of memory"
        return _Survey(None, [SkippedTraceWarning(source.name, reason)])
    if folder:
        _write_parquet(rows, _partition(folder, source))
    return _Survey(rows.schema, faults)


def _join_types(kinds: set[pyarrow.DataType]) -> pyarrow.DataType:
    """The narrowest type that holds them all."""
    if len(kinds) == 1:
        return next(iter(kinds))
    for widest in (pyarrow.large_string(), pyarrow.float64()):
        if widest in kinds:
            return widest
    return pyarrow.decimal128(20, 0)  # signed in one trace, and unsigned in another


def _is_empty(field: pyarrow.Field) -> bool:
    return _EMPTY_KEY in (field.metadata or {})


def _join_schemas(schemas: Iterable[pyarrow.Schema]) -> pyarrow.Schema:
    versions: dict[str, list[pyarrow.Field]] = {}
    metadata = None
    for schema in schemas:
        metadata = schema.metadata
        for field in schema:
            versions.setdefault(field.name, []).append(field)
    versions[_TRACE_COLUMN] = versions.pop(_TRACE_COLUMN)  # so that it comes last
    fields = []
    for name, seen in versions.items():
        kinds = {field.type for field in seen if not _is_empty(field)}
        fields.append(pyarrow.field(name, _join_types(kinds)) if kinds else seen[0])
    return pyarrow.schema(fields, metadata=metadata)


def _conform(rows: pyarrow.Table, schema: pyarrow.Schema) -> pyarrow.Table:
    present = set(rows.column_names)
    columns = [
        rows[field.name].cast(field.type, safe=False)
        if field.name in present
        else pyarrow.nulls(len(rows), field.type)
        for field in schema
    ]
    return pyarrow.Table.from_arrays(columns, schema=schema)


def _partition(folder: pathlib.Path, source: _Source) -> pathlib.Path:
    """The key is not `__trace`, because pyarrow passes over folders that start with `_`."""
    stem = re.sub(r"[^\w.-]", "_", os.path.basename(source.path), flags=re.ASCII)[:100]
    digest = hashlib.sha256(os.fsencode(source.path)).hexdigest()[:12]
    return folder / f"trace_key={stem}-{digest}" / "rows.parquet"


def _dataset_schemas(folder: pathlib.Path, table: str) -> dict[pathlib.Path, pyarrow.Schema]:
    """Those of the partitions that earlier calls wrote."""
    schemas = {
        path: pyarrow.parquet.read_schema(path)
        for path in sorted(folder.glob("trace_key=*/rows.parquet"))
    }
    for path, schema in schemas.items():
        if (schema.metadata or {}).get(_TABLE_KEY) != table.encode():
            raise ArgumentError(f"{path} holds another table than {table}; choose another folder")
    return schemas


def _read_parquet(path: pathlib.Path) -> pyarrow.Table:
    with pyarrow.parquet.ParquetFile(path) as file:
        return file.read()


def _write_parquet(rows: pyarrow.Table, path: pathlib.Path) -> None:
    # A fixed name lets a second try replace what a killed worker left.
    unfinished = path.with_name(".rows.part")
    path.parent.mkdir(parents=True, exist_ok=True)
    pyarrow.parquet.write_table(rows, unfinished)
    unfinished.replace(path)


def _rewrite(schema: pyarrow.Schema, path: pathlib.Path) -> None:
    _write_parquet(_conform(_read_parquet(path), schema), path)
