"""What `Trace.check()` takes and gives."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from . import _display, _native
from ._table import Path

Rules = Path | Sequence[str]


class Finding(NamedTuple):
    """What became of one rule or baseline row."""

    outcome: str  # failed, missing, gone, improved, passed or unjudged
    label: str
    metric: str
    key: str
    value: float  # NaN if the trace lacks the metric
    expected: float
    limit: float  # the worst value that passes
    remark: str


@dataclass(frozen=True, repr=False)
class Verdict:
    """It is true only if the check passed, so `assert trace.check(...)` is a test."""

    passed: bool
    trouble: str | None  # why the trace could not be judged
    findings: list[Finding]  # failures first, worst first

    @property
    def failures(self) -> list[Finding]:
        return [found for found in self.findings if found.outcome in ("failed", "missing")]

    def __bool__(self) -> bool:
        return self.passed

    def _preview(self) -> tuple[str, _display.Row, list[_display.Row]]:
        if self.passed or self.trouble:
            return f"not judged: {self.trouble}" if self.trouble else "passed", [], []
        rows: list[_display.Row] = [(f.label, f.value, f.limit, f.remark) for f in self.failures]
        return f"{len(rows)} failed", ["check", "value", "limit", "remark"], rows

    def __repr__(self) -> str:
        return _display.as_text(*self._preview()).rstrip()

    def _repr_html_(self) -> str:
        return _display.as_html(*self._preview())


def new_gate(
    rules: Rules | None,
    baseline: Path | None = None,
    tolerance: str | None = None,
    allow_lost: bool = False,
) -> _native.Gate:
    baseline_path = os.fsencode(baseline or "")
    if isinstance(rules, str | os.PathLike):
        return _native.new_gate(tolerance, allow_lost, baseline_path, os.fsencode(rules), "")
    return _native.new_gate(tolerance, allow_lost, baseline_path, b"", "\n".join(rules or ()))
