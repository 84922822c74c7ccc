"""Usage: read_arrow.py TRACE. Brings all its tables into pyarrow; prints EVENTS SECONDS."""
import sys
import time

import pyarrow

import tsdl


def main() -> None:
    start = time.perf_counter()
    tables: dict[str, pyarrow.Table] = tsdl.read_all(sys.argv[1], on_damage="raise")
    seconds = time.perf_counter() - start
    print(sum(table.num_rows for table in tables.values()), seconds)


if __name__ == "__main__":
    main()
