"""Many traces, on a local cluster of worker processes."""

import os
import signal
from decimal import Decimal
from pathlib import Path

import dask
import duckdb
import pandas
import pyarrow.parquet
import pytest
import tracetab
from distributed import Client, LocalCluster, WorkerPlugin
from tracetab.dask import read_table


@pytest.fixture(scope="module")
def client():
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as cluster,
        Client(cluster, set_as_default=False) as connected,
    ):
        yield connected


@pytest.fixture(autouse=True)
def on_the_cluster(client):
    with dask.config.set(scheduler=client):
        yield


@pytest.fixture
def kernels(lines):
    Path("runs").mkdir()
    Path("runs/new.txt").write_bytes(lines("n=1.5 id=0xffffffffffffffff state=on extra=7"))
    Path("runs/old.txt").write_bytes(lines("n=2 id=-1 state=3"))
    return [
        (1.5, Decimal(2**64 - 1), "on", 7, "runs/new.txt"),
        (2.0, Decimal(-1), "3", None, "runs/old.txt"),
    ]


def cells(frame):
    rows = frame[["n", "id", "state", "extra", "__trace"]].compute().itertuples(index=False)
    return [tuple(None if cell is pandas.NA else cell for cell in row) for row in rows]


@pytest.mark.parametrize("parquet", [None, "dataset"])
def test_schemas_are_joined_and_a_bad_trace_loses_no_other(kernels, parquet):
    Path("runs/bad.dat").write_bytes(Path("trace.dat").read_bytes()[:40])
    with pytest.warns(tracetab.SkippedTraceWarning) as caught:
        frame = read_table("runs", "ev", parquet=parquet)
    assert [warning.message.trace for warning in caught] == ["runs/bad.dat"]
    assert cells(frame) == kernels


def test_a_dataset_grows_and_keeps_one_schema(kernels):
    for trace in ("runs/old.txt", "runs/new.txt", "runs/old.txt"):
        read_table([trace], "ev", parquet="dataset")
    sql = "select n, id, state, extra, __trace from 'dataset/*/*.parquet' order by __trace"
    assert duckdb.sql(sql).fetchall() == kernels
    assert pyarrow.parquet.read_table("dataset")["extra"].to_pylist() == [7, None]
    with pytest.raises(tracetab.ArgumentError, match="another table"):
        read_table(["trace.txt"], "sched_switch", parquet="dataset")


def test_losses_reach_the_client_and_no_trace_at_all_is_an_error():
    with pytest.warns(tracetab.LostEventsWarning, match="lossy.txt"):
        frame = read_table(["lossy.txt", "trace.txt"], "sched_switch")
    assert frame["__trace"].nunique().compute() == 2
    with (
        pytest.warns(tracetab.SkippedTraceWarning),
        pytest.raises(tracetab.Error, match="sched_switch"),
    ):
        read_table(["trace.txt"], "sched_swich")


def test_the_manuals_page(run_page):
    Path("runs").mkdir()
    for name in ("1.txt", "2.txt"):
        os.link("trace.txt", f"runs/{name}")
    variables = run_page("python.md")
    assert variables["verdict"]
    assert variables["worst"].to_dict() == dict(variables["from_parquet"])
    assert len(variables["worst"]) == 2


def test_a_worker_that_is_killed_midway_loses_nothing(client, lines):
    class Killer(WorkerPlugin):
        """The first worker to start its third task dies, with results that only it holds."""

        def __init__(self, witness):
            self.witness, self.started = witness, 0

        def transition(self, key, start, finish, **details):
            self.started += finish == "executing"
            if self.started == 3 and not self.witness.exists():
                self.witness.write_text(str(os.getpid()))
                os.kill(os.getpid(), signal.SIGKILL)

    paths = [Path(f"{number}.txt") for number in range(20)]
    for number, path in enumerate(paths):
        path.write_bytes(lines(*[f"n={number}"] * 1000))
    client.register_plugin(Killer(Path("killed").absolute()), name="killer")
    frame = read_table(paths, "ev", parquet="dataset")
    assert int(Path("killed").read_text()) != os.getpid()
    sums = frame.groupby("__trace").n.sum().compute().to_dict()
    assert sums == {f"{number}.txt": 1000 * number for number in range(20)}
    assert duckdb.sql("select count(*) from 'dataset/*/*.parquet'").fetchall() == [(20000,)]
    assert not list(Path("dataset").rglob(".*"))
