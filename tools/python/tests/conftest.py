"""The tests need the package and the command installed. Each runs in a folder of its own."""

import re
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "testdata/captured/same-default.txt", "trace.txt")
    shutil.copy(ROOT / "testdata/captured/overwritten.txt", "lossy.txt")
    shutil.copy(ROOT / "testdata/captured/syscalls.dat", "trace.dat")


@pytest.fixture
def run_page():
    """Runs the Python blocks of a page of the manual, and gives their variables."""

    def run(name):
        variables = {}
        blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / name).read_text(), re.S)
        assert blocks
        for block in blocks:
            exec(block, variables)
        return variables

    return run


@pytest.fixture
def lines():
    """A trace with an event for each payload, a second apart."""

    def make(*payloads, event="ev"):
        numbered = enumerate(payloads, 1)
        text = "".join(f"app-7 [000] .... {at}.000000: {event}: {text}\n" for at, text in numbered)
        return text.encode(errors="surrogateescape")

    return make
