"""A table, and its ways out: Arrow, pandas, rows and CSV."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from . import _display, _native

if TYPE_CHECKING:
    import pandas
    import pyarrow

Path = str | os.PathLike[str]
Cell = int | float | str | None
_EDGE_ROWS = 5


class _Stream:
    def __init__(self, capsule: object) -> None:
        self._capsule = capsule

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._capsule


class Table:
    """Typed columns that never change. A table keeps its trace alive.

    It speaks the Arrow PyCapsule interface, so pyarrow, Polars and DuckDB take it as it is.
    """

    name: str
    columns: list[str]

    def __init__(self, handle: _native.Table) -> None:
        self._handle = handle
        self.name, self._row_count, self.columns = _native.describe(handle)

    def __len__(self) -> int:
        return self._row_count

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return _native.arrow_stream(self._handle, True)

    def rows(self) -> Iterator[dict[str, Cell]]:
        """Each row in turn. This needs no other package, but is far slower than Arrow."""
        for row in range(len(self)):
            yield dict(zip(self.columns, _native.read_row(self._handle, row), strict=True))

    def to_arrow(self, *, dictionaries: bool = False) -> pyarrow.Table:
        """With `dictionaries`, text that repeats is encoded as in `pyarrow.table(self)`."""
        import pyarrow

        return pyarrow.table(_Stream(_native.arrow_stream(self._handle, dictionaries)))

    def to_pandas(self, *, categories: bool = False) -> pandas.DataFrame:
        """A frame that is indexed by `Time`, if the table has it.

        Integers with nulls stay integers. With `categories`, text that repeats is categorical.
        """
        import pandas

        table = self.to_arrow(dictionaries=categories)
        arrays = [_to_array(column) for column in table.columns]
        names = table.column_names
        index = None
        if "Time" in names:
            index = pandas.Index(arrays.pop(names.index("Time")), name="Time", copy=False)
            names.remove("Time")
        frame = pandas.DataFrame(dict(enumerate(arrays)), index=index, copy=False)
        frame.columns = pandas.Index(names)
        return frame

    def to_csv(self, path: Path) -> None:
        """Write what `tracetab csv` would."""
        with open(path, "wb") as file:
            _native.write_csv(self._handle, file.fileno())

    def _preview(self) -> tuple[str, _display.Row, list[_display.Row]]:
        count = len(self)
        is_long = count > 2 * _EDGE_ROWS
        shown = [*range(_EDGE_ROWS), *range(count - _EDGE_ROWS, count)] if is_long else range(count)
        rows: list[_display.Row] = [_native.read_row(self._handle, row) for row in shown]
        if is_long:
            rows.insert(_EDGE_ROWS, ["…"] * len(self.columns))
        return f"{self.name}: {count:,} row{'' if count == 1 else 's'}", self.columns, rows

    def __repr__(self) -> str:
        return _display.as_text(*self._preview())

    def _repr_html_(self) -> str:
        return _display.as_html(*self._preview())


def _to_array(column: pyarrow.ChunkedArray) -> Any:
    import numpy
    import pandas
    import pyarrow

    kind = column.type
    if pyarrow.types.is_dictionary(kind):
        values = column.to_pandas().array
        return values.reorder_categories(values.categories.sort_values())
    if pyarrow.types.is_integer(kind) and column.null_count:
        nullable: Any = pandas.Int64Dtype() if kind == pyarrow.int64() else pandas.UInt64Dtype()
        return nullable.__from_arrow__(column)
    if pyarrow.types.is_primitive(kind):
        return numpy.require(column.to_numpy(), requirements="W")  # Arrow's memory is read-only
    return column.to_pandas().array
