"""Tables as pandas, Polars, DuckDB and pyarrow see them."""

import csv
import gc
import io
import subprocess
from pathlib import Path

import duckdb
import pandas
import polars
import pyarrow
import pytest
import tracetab


@pytest.mark.parametrize("name", ["sched_switch", "sched_latency"])
def test_cells_match_the_commands_csv(name):
    table = tracetab.load("trace.txt")[name]
    command = ["tracetab", "csv", "trace.txt", "-e", name]
    table.to_csv("table.csv")
    assert Path("table.csv").read_bytes() == subprocess.check_output(command)

    verbatim = subprocess.check_output([*command, "--verbatim"], errors="replace")
    header, *rows = csv.reader(io.StringIO(verbatim))
    arrow = pyarrow.table(table)
    arrow.validate(full=True)
    assert rows and table.columns == arrow.column_names == header
    assert list(table.rows()) == arrow.to_pylist()
    for cells, row in zip(table.rows(), rows, strict=True):
        for value, cell in zip(cells.values(), row, strict=True):
            assert cell == "" if value is None else value == type(value)(cell)


def test_types_and_nulls_survive_in_every_tool(lines):
    odd = lines(f"i={-(2**62) - 1} u=0xffffffffffffffff r=1.50 t=caf\udcc3", *["u=0x1"] * 70000)
    events = tracetab.load(odd)["ev"]
    expected = [(-(2**62) - 1, 2**64 - 1, 1.5, "caf\ufffd")] + [(None, 1, None, None)] * 70000
    assert polars.DataFrame(events).select("i", "u", "r", "t").rows() == expected
    assert duckdb.sql("select i, u, r, t from events").fetchall() == expected
    frame = events.to_pandas()[["i", "u", "r", "t"]]
    assert [str(kind) for kind in frame.dtypes.iloc[:3]] == ["Int64", "uint64", "float64"]
    assert tuple(frame[name].iloc[0] for name in frame) == expected[0]
    assert frame.isna().sum().tolist() == [70000, 0, 70000, 70000]


def test_a_frame_is_indexed_by_time_and_behaves_as_any_other(lines):
    table = tracetab.load(lines(*["a=z b=m n=1", "a=m b=m n=2"] * 500))["ev"]
    frame = table.to_pandas()
    assert frame.index.name == "Time" and frame.loc[2:3, "n"].tolist() == [2, 1]
    assert (frame.a == frame.b).sum() == 500
    frame.loc[1, "n"] = 9
    assert (frame.n.iloc[0], table.to_pandas().n.iloc[0]) == (9, 1)
    assert pyarrow.types.is_dictionary(pyarrow.table(table)["a"].type)
    assert table.to_pandas(categories=True).a.dtype == "category"
    for each in (frame, table.to_pandas(categories=True)):
        assert each.a.sort_values().iloc[0] == "m"


def test_an_empty_table_has_its_columns():
    table = tracetab.load("trace.txt")["cpu_frequency"]
    assert len(table) == 0
    assert ["Time", *table.to_pandas().columns] == polars.DataFrame(table).columns == table.columns


def test_a_table_and_its_stream_outlive_the_trace():
    trace = tracetab.load("trace.txt")
    tables = [trace["sched_switch"], trace.query("select * from sched_switch"), trace.metrics()]
    expected = [list(table.rows()) for table in tables]
    readers = [pyarrow.RecordBatchReader.from_stream(table) for table in tables]
    tables[0].__arrow_c_stream__()  # one that nobody takes
    del trace, tables
    gc.collect()
    tracetab.load("trace.dat")  # reuses the memory, if it was freed
    assert [reader.read_all().to_pylist() for reader in readers] == expected


def test_a_result_with_no_time_has_a_plain_index():
    frame = tracetab.load("trace.txt").query("select 1 as one, 'x' as name").to_pandas()
    pandas.testing.assert_frame_equal(frame, pandas.DataFrame({"one": [1], "name": ["x"]}))


def test_printing_keeps_trace_text_as_text(lines):
    trace = tracetab.load(lines(*["name=<img/src=x>\x1b[2J"] * 1200, event="<b>"))
    table = trace["<b>"]
    for shown in (trace, table):
        assert "1,200" in repr(shown) and "\x1b" not in repr(shown)
        assert "&lt;b&gt;" in shown._repr_html_() and "<b>" not in shown._repr_html_()
    assert "<img" not in table._repr_html_()
    assert len(repr(table).splitlines()) == 13
