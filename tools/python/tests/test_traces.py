"""Loading, querying and checking."""

import gzip
import json
import os
import pickle
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import tracetab

pytestmark = pytest.mark.filterwarnings("error::tracetab.TraceWarning")


def column(table, name):
    return [row[name] for row in table.rows()]


def printed(*words):
    return subprocess.check_output(["tracetab", *words])


def test_every_kind_of_source_gives_the_commands_summary():
    expected = json.loads(printed("info", "trace.txt", "--json"))
    data = Path("trace.txt").read_bytes()
    Path("trace.gz").write_bytes(gzip.compress(data))
    with gzip.open("trace.gz") as file:
        for source in ("trace.txt", Path("trace.txt"), data, bytearray(data), file):
            trace = tracetab.load(source)
            assert trace.info == expected
    assert list(trace) == list(expected["tables"])
    assert "sched_switch" in trace and "cpu_frequency" not in trace and "nothing" not in trace


def test_windows_and_selection(lines):
    data = lines(*(f"n={n}" for n in range(6)))
    assert column(tracetab.load(data, window=(1, 3))["ev"], "n") == [1, 2, 3]
    assert column(tracetab.load(data, abs_window=(4.5, None))["ev"], "n") == [4, 5]
    assert column(tracetab.load(data, window=(4, None), normalize_time=True)["ev"], "Time") == [
        4,
        5,
    ]
    assert column(tracetab.load(data).window(1, 3)["ev"], "n") == [1, 2, 3]
    assert column(tracetab.load(data).window(None, 2, absolute=True)["ev"], "n") == [0, 1]
    assert list(tracetab.load("trace.txt", events="cpu_idle")) == ["cpu_idle"]
    assert "sched_switch" not in list(tracetab.load("trace.txt", scope="thermal"))


def test_classes_from_objects_and_files(lines):
    data = lines("job 3 of 9")
    by_layout = tracetab.EventClass("job", word="ev", layouts="job {id:int} of {total:int}")
    by_pattern = tracetab.EventClass("job", word="ev", pattern=r"job (?<id>\d+) .*")
    Path("my.classes").write_bytes(printed("classes", "trace.txt"))
    for classes in (by_layout, [by_pattern, "my.classes"]):
        assert column(tracetab.load(data, classes=classes)["job"], "id") == [3]


def test_formats_give_the_kernels_names(lines):
    Path("format").write_text(
        "name: ev\nID: 1\nformat:\n"
        "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n"
        "\tfield:int depth;\toffset:8;\tsize:4;\tsigned:1;\n\n"
        'print fmt: "queued %d", REC->depth\n'
    )
    assert column(tracetab.load(lines("queued 4"), formats="format")["ev"], "depth") == [4]


def test_lost_events_warn_at_the_callers_line():
    with pytest.warns(tracetab.LostEventsWarning, match="lossy.txt: .* 2,108 events") as caught:
        tracetab.load("lossy.txt")
    assert caught[0].filename == __file__
    assert tracetab.load("lossy.txt", warn=False).warnings[0].trace == "lossy.txt"


@pytest.mark.parametrize(
    "call, kind, message",
    [
        (lambda: tracetab.load("absent"), FileNotFoundError, "^absent: No such file"),
        (lambda: tracetab.load(b"\x7fELF\2\1\1" + bytes(99)), tracetab.FormatError, "."),
        (lambda: tracetab.load("trace.txt")["sched_swich"], KeyError, 'mean "sched_switch"'),
        (lambda: tracetab.load("trace.txt").query("selec 1"), ValueError, "selec"),
        (lambda: tracetab.load("trace.txt", window=(2, 1)), ValueError, "ends before"),
        (lambda: tracetab.load("trace.txt", formats="absent"), OSError, "absent"),
        (lambda: tracetab.load("trace.txt").check(rules=["nonsense <"]), ValueError, "rules"),
    ],
)
def test_errors_have_the_librarys_message(call, kind, message):
    with pytest.raises(kind, match=message) as caught:
        call()
    assert isinstance(caught.value, tracetab.Error)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_parameters_are_never_read_as_sql():
    trace = tracetab.load("trace.txt")
    values = [None, -3, 1.5, "'; drop table x; --"]
    assert list(next(trace.query("select ? a, ? b, ? c, ? d", values).rows()).values()) == values
    assert column(trace.query("select :x + 1 as y", {"x": 2}), "y") == [3]
    with pytest.raises(TypeError):
        trace.query("select ?", [object()])


def test_other_threads_run_during_a_load():
    """The load can only end if another thread gets to write."""
    os.mkfifo("pipe")
    writer = threading.Timer(0.05, Path("pipe").write_bytes, [Path("trace.txt").read_bytes()])
    writer.start()
    assert tracetab.load("pipe").info["events"] == 354
    writer.join()


def test_threads_share_a_trace():
    trace = tracetab.load("trace.txt")
    with ThreadPoolExecutor(4) as pool:
        counts = set(pool.map(lambda _: len(trace.query("select * from sched_latency")), range(16)))
    assert counts == {len(trace["sched_latency"])}


def test_metrics_are_the_commands():
    tracetab.metrics(tracetab.load(path) for path in ("trace.txt", "trace.dat")).to_csv("both.csv")
    assert Path("both.csv").read_bytes() == printed("metrics", "trace.txt", "trace.dat")
    own = tracetab.load("trace.txt").metrics(["metric answer = select 42"])
    assert [row["value"] for row in own.rows() if row["metric"] == "answer"] == [42]


def test_check_passes_fails_and_declines():
    trace = tracetab.load("trace.txt")
    trace.metrics().to_csv("baseline.csv")
    Path("rules").write_text("sched_latency.max < 9s\n")
    assert trace.check(baseline="baseline.csv", rules="rules")

    verdict = trace.check(rules=["sched_latency.max < 1ns", "sched_latency.max < 9s"])
    assert not verdict and "sched_latency.max < 1ns" in repr(verdict)
    longest = max(column(trace["sched_latency"], "latency_ns"))
    assert [found.value for found in verdict.failures] == [longest]

    lossy = tracetab.load("lossy.txt", warn=False)
    assert not lossy.check(rules="rules") and "lost" in lossy.check(rules="rules").trouble
    assert lossy.check(rules=["event.count[sched_switch] > 0"], allow_lost=True)
