"""Loading a trace."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import BinaryIO, Literal, TypeVar

from . import _native
from ._errors import ArgumentError
from ._table import Path
from ._trace import Trace, Window, nanoseconds

_Item = TypeVar("_Item")
_CHUNK_BYTES = 4 << 20


@dataclass(frozen=True)
class EventClass:
    """An event of your own. With no layouts and no pattern, its fields are inferred."""

    name: str
    word: str | None = None  # the event's name in a trace, if it is not the table's
    layouts: str | Sequence[str] = ()  # such as "id={id:int} owner={owner}"; tried in order
    pattern: str | None = None  # or a PCRE2 pattern, whose named groups are the columns


def _listed(one_or_more: _Item | Iterable[_Item]) -> list[_Item]:
    if isinstance(one_or_more, Iterable) and not isinstance(one_or_more, str):
        return list(one_or_more)
    return [one_or_more]


def _read(parser: _native.Parser, source: Path | bytes | BinaryIO) -> str:
    """Returns a name for messages."""
    if isinstance(source, str | os.PathLike):
        _native.read_path(parser, os.fsencode(source))
        return os.fsdecode(source)
    if isinstance(source, bytes | bytearray | memoryview):
        _native.feed(parser, bytes(source))
    else:
        while chunk := source.read(_CHUNK_BYTES):
            _native.feed(parser, chunk)
    return str(getattr(source, "name", "the trace"))


def load(
    source: Path | bytes | BinaryIO,
    *,
    events: str | Iterable[str] = (),
    scope: Literal["sched", "thermal"] | None = None,
    window: Window | None = None,
    abs_window: Window | None = None,
    start_marker: str | None = None,
    stop_marker: str | None = None,
    normalize_time: bool = False,
    classes: Path | EventClass | Iterable[Path | EventClass] = (),
    formats: Path | Iterable[Path] = (),
    clock_hz: float | None = None,
    clusters: str | Iterable[str] = (),
    process: str | int | None = None,
    threads: int | None = None,
    memory: int | None = None,
    warn: bool = True,
) -> Trace:
    """Read a trace in any form, from a path, bytes or a binary file. Other threads run meanwhile.

    The options are those of the command. Windows are in seconds, and `memory` is in bytes. Lost
    events and damage issue a `TraceWarning`, unless `warn` is false.
    """
    if scope not in (None, "sched", "thermal"):
        raise ArgumentError(f"scope is sched or thermal, not {scope!r}")
    if not 0 <= (threads or 0) <= 256 or (memory or 0) < 0:
        raise ArgumentError("threads is from 1 to 256, and memory is not negative")
    parser = _native.new_parser(
        nanoseconds(window),
        nanoseconds(abs_window),
        start_marker,
        stop_marker,
        normalize_time,
        clock_hz or 0,
        " ".join(_listed(clusters)) or None,
        None if process is None else str(process),
        threads or 0,
        memory or 0,
    )
    own_classes: list[Path | EventClass] = _listed(classes)
    for own in own_classes:
        if isinstance(own, EventClass):
            _native.add_class(parser, own.name, own.word, tuple(_listed(own.layouts)), own.pattern)
        else:
            _native.load_classes(parser, os.fsencode(own))
    format_paths: list[Path] = _listed(formats)
    for path in format_paths:
        _native.load_formats(parser, os.fsencode(path))
    if scope:
        _native.select_scope(parser, scope == "thermal")
    event_names: list[str] = _listed(events)
    for event in event_names:
        _native.select_table(parser, event.encode())

    name = _read(parser, source)
    trace = Trace(_native.finish(parser), name)
    if warn:
        for warning in trace.warnings:
            warnings.warn(warning, stacklevel=2)
    return trace
