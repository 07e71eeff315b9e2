"""Exceptions and warnings. Each carries the library's message."""


class Error(Exception):
    """Any failure that the library reports."""

    def __str__(self) -> str:
        # KeyError would quote the message, and OSError would put its number first.
        return str(self.args[-1]) if self.args else ""


class FileError(Error, OSError):
    """A file could not be read or written."""


class MissingFileError(FileError, FileNotFoundError):
    """A file does not exist."""


class FormatError(Error, ValueError):
    """A file is not what it should be."""


class ArgumentError(Error, ValueError):
    """An option, a class or a query is wrong."""


class NotFoundError(Error, KeyError):
    """No table, column or metric has that name."""


class TraceWarning(UserWarning):
    """A trace is damaged, or its events cannot all be trusted."""

    def __init__(self, trace: str, reason: str) -> None:
        super().__init__(trace, reason)
        self.trace = trace
        self.reason = reason

    def __str__(self) -> str:
        return f"{self.trace}: {self.reason}"


class LostEventsWarning(TraceWarning):
    """A buffer lost events. The table `_lost` tells where."""


class SkippedTraceWarning(TraceWarning):
    """One of many traces could not be read, and is left out."""
