"""Time the Python package, and print the figures as Markdown tables.

    python tools/python/benchmark.py [TRACE]

It needs the package with its `dask` extra, and mawk. TRACE is text; the default is the half million
scheduler events in testdata. Importing pandas and starting workers are not timed.
"""

import argparse
import itertools
import lzma
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import tracetab
from distributed import Client, LocalCluster
from tracetab.dask import read_table

ROOT = Path(__file__).resolve().parents[2]
TRACE_COUNT = 200
LINES_IN_EACH = 50_000


def seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    result = job()  # held, so that freeing it is not timed
    elapsed = time.perf_counter() - start
    del result
    return elapsed


def print_table(title: str, times: dict[str, float], yardstick: str) -> None:
    print(f"\n{title}\n\n| Job | ms | × {yardstick} |\n|---|--:|--:|")
    for name, taken in times.items():
        print(f"| {name} | {taken * 1e3:.0f} | {taken / times[yardstick]:.2f} |")


def time_pandas(path: Path, rounds: int) -> None:
    def frames(categories: bool) -> object:
        trace = tracetab.load(path)
        return [trace[name].to_pandas(categories=categories) for name in trace]

    jobs: dict[str, Callable[[], object]] = {
        "load": lambda: tracetab.load(path),
        "load, and a frame of every table": lambda: frames(False),
        "the same with categories": lambda: frames(True),
        "awk split": lambda: subprocess.check_output(["mawk", "{n += NF} END {print n}", path]),
    }
    times = [{name: seconds(job) for name, job in jobs.items()} for _ in range(rounds)]
    best = {name: min(one[name] for one in times) for name in jobs}
    print_table(f"{path.name} to pandas", best, "awk split")


def time_workers(workers: int, traces: list[Path], dataset: Path, rounds: int) -> float:
    with (
        LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
        ) as cluster,
        Client(cluster),
    ):
        read_table(traces[:8], "sched_switch")  # has each worker import what it needs
        times = []
        for _ in range(rounds):
            times.append(seconds(lambda: read_table(traces, "sched_switch", parquet=dataset)))
            shutil.rmtree(dataset)
        return min(times)


def time_dask(path: Path, scratch: Path, rounds: int) -> None:
    traces = [scratch / f"run-{number}.txt" for number in range(TRACE_COUNT)]
    with path.open("rb") as file:
        events = (line for line in file if not line.startswith(b"#"))
        traces[0].write_bytes(b"".join(itertools.islice(events, LINES_IN_EACH)))
    for trace in traces[1:]:
        trace.hardlink_to(traces[0])
    times = {
        name: time_workers(workers, traces, scratch / "dataset", rounds)
        for workers, name in enumerate(["one worker", "two workers"], 1)
    }
    print_table(f"{TRACE_COUNT} traces of {LINES_IN_EACH:,} events to Parquet", times, "one worker")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("trace", nargs="?", type=Path)
    parser.add_argument("--only", choices=["pandas", "dask"])
    parser.add_argument("--rounds", type=int, default=9, help="default: 9, and a third for Dask")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = args.trace or Path(folder, "sched.txt")
        if not args.trace:
            path.write_bytes(
                lzma.decompress((ROOT / "testdata/captured/sched.txt.xz").read_bytes())
            )
        if args.only != "dask":
            time_pandas(path, args.rounds)
        if args.only != "pandas":
            time_dask(path, Path(folder), max(1, args.rounds // 3))


if __name__ == "__main__":
    main()
