"""Common Trace Format traces as Arrow tables, for pyarrow, pandas, polars and DuckDB.

>>> switches = tsdl.read("path/to/trace", "sched_switch").to_pandas()
"""
from ._analysis import slices, stats
from ._errors import DamageWarning, Error, LibraryError, TraceWarning
from ._reading import Options
from ._tables import Table, batches, names, read, read_all
from ._writing import cut, write

__all__ = ["DamageWarning", "Error", "LibraryError", "Options", "Table", "TraceWarning",
           "batches", "cut", "names", "read", "read_all", "slices", "stats", "write"]
