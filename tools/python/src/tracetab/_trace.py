"""A loaded trace."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from . import _display, _native
from ._errors import ArgumentError, LostEventsWarning, NotFoundError, TraceWarning
from ._gate import Finding, Rules, Verdict, new_gate
from ._table import Cell, Path, Table

Window = tuple[float | None, float | None]
_TABLES_SHOWN = 20


def nanoseconds(window: Window | None) -> tuple[int | None, int | None]:
    start, end = (None if at is None else round(at * 10**9) for at in window or (None, None))
    if start is not None and end is not None and start > end:
        raise ArgumentError(f"the window {window} ends before it starts")
    return start, end


class Trace:
    """Tables by name, from `tracetab.load()`. Any number of threads may read one trace.

    Iterating gives the names of the tables that were loaded. A derived table, such as
    `sched_latency`, is built when it is first looked up.
    """

    def __init__(self, handle: _native.Trace, name: str) -> None:
        self._handle = handle
        self.name = name

    def __getitem__(self, name: str) -> Table:
        return Table(_native.find_table(self._handle, name))

    def __contains__(self, name: str) -> bool:
        """Whether there is such a table, with rows."""
        try:
            return len(self[name]) > 0
        except NotFoundError:
            return False

    def __iter__(self) -> Iterator[str]:
        return iter(self.info["tables"])

    def _ipython_key_completions_(self) -> list[str]:
        return [*self, *_native.derived_tables()]

    def window(self, start: float | None, end: float | None, *, absolute: bool = False) -> Trace:
        """A part of the trace, in seconds from its earliest event or of its own clock.

        The events are shared, not copied.
        """
        bounds, whole = nanoseconds((start, end)), nanoseconds(None)
        windows = (whole, bounds) if absolute else (bounds, whole)
        return Trace(_native.take_window(self._handle, *windows), self.name)

    @property
    def info(self) -> dict[str, Any]:
        """What `tracetab info --json` prints."""
        summary: dict[str, Any] = json.loads(b"".join(_native.info(self._handle)))
        return summary

    @property
    def warnings(self) -> list[TraceWarning]:
        """What is wrong with the trace. Loading it issued these."""
        found = [
            (LostEventsWarning if kind == _native.TT_FAULT_LOST else TraceWarning)(self.name, text)
            for kind, text in _native.faults(self._handle)
        ]
        if self.info["may_be_cut"]:
            found.append(TraceWarning(self.name, "the trace may be cut short"))
        return found

    def query(self, sql: str, parameters: Sequence[Cell] | Mapping[str, Cell] = ()) -> Table:
        """Run SQL, with a sequence of values for `?` or a mapping for `:name`."""
        if isinstance(parameters, str):
            raise TypeError("parameters must be a sequence or a mapping, not one string")
        pairs = (
            parameters.items()
            if isinstance(parameters, Mapping)
            else [(None, value) for value in parameters]
        )
        return Table(_native.query(self._handle, sql, tuple(pairs)))

    def metrics(self, rules: Rules | None = None) -> Table:
        """What `tracetab metrics` prints, with any metrics that the rules define."""
        return metrics([self], rules)

    def check(
        self,
        *,
        baseline: Path | None = None,
        rules: Rules | None = None,
        tolerance: str | None = None,
        allow_lost: bool = False,
    ) -> Verdict:
        """Judge the trace as `tracetab check` does. `rules` is a file, or a list of lines."""
        if not baseline and not rules:
            raise ArgumentError("there is nothing to check: give a baseline, rules or both")
        gate = new_gate(rules, baseline, tolerance, allow_lost)
        passed, trouble, findings = _native.judge(gate, _native.measure(gate, self._handle))
        return Verdict(passed, trouble, [Finding(*fields) for fields in findings])

    def _preview(self) -> tuple[str, _display.Row, list[_display.Row]]:
        info = self.info
        seconds = (info["end_ns"] - info["start_ns"]) / 1e9
        size = f"{info['events']:,} events on {info['cpus']} CPUs in {seconds:.6g} s"
        title = f"{self.name}: {info['form']}, {size}"
        tables = sorted(info["tables"].items(), key=lambda table: -table[1])
        rows: list[_display.Row] = [(name, f"{count:,}") for name, count in tables[:_TABLES_SHOWN]]
        if len(tables) > len(rows):
            rows.append((f"and {len(tables) - len(rows):,} more", None))
        return "\n".join([title, *info["faults"]]), ["table", "rows"], rows

    def __repr__(self) -> str:
        return _display.as_text(*self._preview())

    def _repr_html_(self) -> str:
        return _display.as_html(*self._preview())


def metrics(traces: Iterable[Trace], rules: Rules | None = None) -> Table:
    """The metrics of several runs together. Its `to_csv()` writes a baseline.

    Given a generator, this holds one trace in memory at a time.
    """
    gate = new_gate(rules)
    captures = [_native.measure(gate, trace._handle) for trace in traces]
    if not captures:
        raise ArgumentError("metrics need at least one trace")
    return Table(_native.metrics_table(*captures))
