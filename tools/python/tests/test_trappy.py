from pathlib import Path


def test_the_page_for_trappys_users(run_page):
    page = run_page("trappy.md")
    switches = Path("trace.txt").read_bytes().count(b": sched_switch: ")
    assert len(page["switches"]) == switches
    assert page["switches"].index[0] < 0.01
    assert "sched_switch" in page["names"]
    assert list(page["only"]) == ["cpu_idle"]
    assert list(page["by_cpu"].columns) == [0, 1, 2, 3]
    assert len(page["merged"]) == switches + len(page["trace"]["cpu_idle"])
    assert page["merged"]["__line"].is_monotonic_increasing
    assert Path("switches.csv").read_text().startswith("Time,__comm")
