"""Linux and Android traces as typed tables.

    trace = tracetab.load("trace.dat", window=(1, 3))
    trace["sched_switch"].to_pandas()
    trace.query("select name, sum(dur_ns) from sched_slice group by 1")

For many traces, see `tracetab.dask`.
"""

from ._errors import (
    ArgumentError,
    Error,
    FileError,
    FormatError,
    LostEventsWarning,
    MissingFileError,
    NotFoundError,
    SkippedTraceWarning,
    TraceWarning,
)
from ._gate import Finding, Verdict
from ._load import EventClass, load
from ._native import version as __version__
from ._table import Table
from ._trace import Trace, metrics

__all__ = [
    "ArgumentError",
    "Error",
    "EventClass",
    "FileError",
    "Finding",
    "FormatError",
    "LostEventsWarning",
    "MissingFileError",
    "NotFoundError",
    "SkippedTraceWarning",
    "Table",
    "Trace",
    "TraceWarning",
    "Verdict",
    "__version__",
    "load",
    "metrics",
]
