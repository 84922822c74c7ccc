"""Common Trace Format traces as events or as Arrow tables, and their metadata.

>>> for event in tsdl.events("path/to/trace", "sched_switch"):
...     print(event.ts, event["next_tid"])
>>> switches = tsdl.read("path/to/trace", "sched_switch").to_pandas()
"""
from ._analysis import slices, stats
from ._errors import DamageWarning, Error, LibraryError, TraceWarning
from ._events import Event, events
from ._info import info
from ._live import Session, sessions
from ._metadata import lint, metadata
from ._model import (Callsite, Clock, EventClass, Finding, Member, Metadata, Reference, StreamClass,
                     Type)
from ._reading import Options
from ._tables import Table, batches, names, read, read_all
from ._values import Labelled
from ._writing import cut, write

__version__ = "1.1.0"
__all__ = ["Callsite", "Clock", "DamageWarning", "Error", "Event", "EventClass", "Finding",
           "Labelled", "LibraryError", "Member", "Metadata", "Options", "Reference", "Session",
           "StreamClass", "Table", "TraceWarning", "Type", "batches", "cut", "events", "info",
           "lint", "metadata", "names", "read", "read_all", "sessions", "slices", "stats", "write"]
