"""The ctypes example of docs/arrow.md. It needs libtracetab.so.0 on LD_LIBRARY_PATH."""

from pathlib import Path

import pytest


def test_the_example_reads_a_table_and_reports_errors(run_page):
    read_table = run_page("arrow.md")["read_table"]
    table = read_table("trace.txt", "sched_switch")
    table.validate(full=True)
    assert table.num_rows == Path("trace.txt").read_bytes().count(b": sched_switch: ")
    assert table["next_comm"][0].as_py() == "swapper/3"
    with pytest.raises(RuntimeError, match="sched_switch"):
        read_table("trace.txt", "sched_swich")
    with pytest.raises(RuntimeError, match="missing.txt"):
        read_table("missing.txt", "sched_switch")
