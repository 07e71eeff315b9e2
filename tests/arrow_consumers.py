"""The Arrow stream as real consumers see it. arrow_consumers.sh runs this."""
import csv
import io
import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path

import duckdb
import polars

DOCS: dict = {}


def setUpModule() -> None:
    shutil.copy("testdata/captured/same-default.txt", "trace.txt")
    page = Path(os.environ["TRACETAB_SOURCE"], "docs/arrow.md").read_text()
    exec("".join(re.findall(r"```python\n(.*?)```", page, re.S)), DOCS)


class Consumers(unittest.TestCase):
    def test_cells_match_the_csv(self) -> None:
        for name in ("sched_switch", "sched_latency"):
            table = DOCS["read_table"]("trace.txt", name)
            table.validate(full=True)
            text = subprocess.check_output(["tracetab", "csv", "trace.txt", "-e", name, "--verbatim"], errors="replace")
            header, *rows = csv.reader(io.StringIO(text))
            self.assertEqual(table.column_names, header)
            self.assertTrue(rows)
            for cells, row in zip(table.to_pylist(), rows, strict=True):
                for value, cell in zip(cells.values(), row, strict=True):
                    self.assertEqual("" if value is None else value, cell if value is None else type(value)(cell))

    def test_each_tool_has_every_row(self) -> None:
        rows = Path("trace.txt").read_bytes().count(b": sched_switch: ")
        self.assertEqual(len(DOCS["pandas_frame"]), rows)
        self.assertEqual(str(DOCS["pandas_frame"]["__tgid"].dtype), "int64[pyarrow]")
        self.assertEqual(DOCS["polars_frame"].height, rows)
        self.assertEqual(sum(count for _, count in DOCS["busiest"]), rows)

    def test_types_and_nulls_survive(self) -> None:
        line = b"app-7 [000] .... 1.000000: ev: %s\n"
        Path("odd.txt").write_bytes(line % b"i=-3 u=0xffffffffffffffff r=1.50 t=caf\xc3" + line % b"u=0x1" * 70000)
        table = DOCS["read_table"]("odd.txt", "ev").select(["i", "u", "r", "t"])
        table.validate(full=True)
        self.assertEqual([str(kind) for kind in table.schema.types], ["int64", "uint64", "double", "large_string"])
        expected = [(-3, 2**64 - 1, 1.5, "caf\ufffd")] + [(None, 1, None, None)] * 70000
        self.assertEqual(polars.from_arrow(table).rows(), expected)
        self.assertEqual(duckdb.from_arrow(table).fetchall(), expected)

    def test_an_empty_table_has_its_columns(self) -> None:
        table = DOCS["read_table"]("trace.txt", "_lost")
        self.assertEqual((table.num_rows, table.column_names), (0, ["line", "cpu", "count", "ts_ns"]))

    def test_errors_have_their_message(self) -> None:
        with self.assertRaisesRegex(RuntimeError, "sched_switch"):
            DOCS["read_table"]("trace.txt", "sched_swich")
        with self.assertRaisesRegex(RuntimeError, "missing.txt"):
            DOCS["read_table"]("missing.txt", "sched_switch")


unittest.main()
