"""What the package raises, and warns with."""
from __future__ import annotations


class Error(Exception):
    """A trace cannot be read, or not as asked. The text is libtsdl's message.

    `check` is the permanent name of what failed, such as "read-failed".
    """

    def __init__(self, message: str, check: str = "bad-argument") -> None:
        super().__init__(message)
        self.check = check


class TraceWarning(UserWarning):
    """Something is odd about a trace, or its tracer lost events."""


class DamageWarning(TraceWarning):
    """Part of a trace could not be read. All the rest is delivered."""


class LibraryError(ImportError):
    """libtsdl cannot be loaded."""
