"""Usage: read_arrow.py TRACE [JOBS]

Brings all tables into pyarrow, and prints the events, the seconds and the processor seconds.
"""
import sys
import time
from typing import Any

import pyarrow

import tsdl


def main() -> None:
    options: dict[str, Any] = {"jobs": int(sys.argv[2])} if sys.argv[2:] else {}
    start, processor_start = time.perf_counter(), time.process_time()
    tables: dict[str, pyarrow.Table] = tsdl.read_all(sys.argv[1], on_damage="raise", **options)
    seconds = time.perf_counter() - start
    print(sum(table.num_rows for table in tables.values()), seconds,
          time.process_time() - processor_start)


if __name__ == "__main__":
    main()
