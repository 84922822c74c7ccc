"""Asks Perfetto's own engine about a timeline, for the tests and for tools/check-exports."""
import json
import os
import subprocess
from pathlib import Path

ENGINE = os.environ.get("TSDL_PERFETTO")
ERRORS = """select name, value from stats
    where value > 0 and (severity != 'info' or name = 'tokenizer_skipped_packets')"""
# The category irq is that of the slices which Perfetto itself makes of a kernel's interrupts.
SLICES = """select name, count(*), sum(dur) from slice
    where category not in ('sched', 'loss', 'irq') and dur > 0
    and extract_arg(arg_set_id, 'debug.unfinished') is null group by name"""
CPU_TIME = """select tid, sum(dur) from (
        select tid, dur from sched join thread using (utid) where tid < 2e9
        union all select extract_arg(arg_set_id, 'debug.tid'), dur from slice
        where category = 'sched' and extract_arg(arg_set_id, 'debug.unfinished') is null)
    where dur > 0 and tid != 0 group by tid"""
# Two added switches bound each unknown run. Those of further hosts are slices, and not counted.
SWITCHES = """select count(*) - 2 * sum(tid >= 2e9) from sched join thread using (utid)
    where not exists (select 1 from slice
        where category = 'sched' and extract_arg(arg_set_id, 'debug.tid') is not null)"""


def query(file, *queries):
    """The rows of each query, as tuples. It fails if Perfetto has dropped anything."""
    done = subprocess.run(
        ["node", Path(__file__).with_name("query_perfetto.js"), ENGINE, file, ERRORS, *queries],
        capture_output=True, text=True)
    if done.returncode:
        raise AssertionError(f"Perfetto fails on {file}: {done.stderr[-2000:]}")
    errors, *answers = ([tuple(row) for row in json.loads(line)]
                        for line in done.stdout.split("\n") if line)
    if errors:
        raise AssertionError(f"Perfetto reports {errors}")
    return answers


def statistics(tsdl, trace, *options):
    done = subprocess.run([tsdl, "stats", "-f", "json", trace, *options], capture_output=True)
    return json.loads(done.stdout)


def require_equal(what, drawn, counted):
    wrong = [(key, drawn.get(key), counted.get(key)) for key in {*drawn, *counted}
             if drawn.get(key) != counted.get(key)]
    if wrong:
        raise AssertionError(f"{what} in Perfetto and in tsdl stats differ: {wrong[:5]}")


def compare_with_statistics(tsdl, trace, file):
    """Perfetto cannot tell a slice without duration from an instant, so those are left out."""
    slices, cpu_time, [(switches,)] = query(file, SLICES, CPU_TIME, SWITCHES)
    counted = {}
    for row in statistics(tsdl, trace, "--slowest", str(2**31 - 1)):
        if row["dur_ns"]:
            count, total = counted.get(row["name"], (0, 0))
            counted[row["name"]] = count + 1, total + row["dur_ns"]
    require_equal("slices", {name: (count, total) for name, count, total in slices}, counted)
    used = {}
    for row in statistics(tsdl, trace, "--cpu"):
        if row["tid"] and row["total_ns"]:
            used[row["tid"]] = used.get(row["tid"], 0) + row["total_ns"]
    require_equal("CPU times", dict(cpu_time), used)
    if switches is not None:
        require_equal("switches", {"all": switches}, {"all": sum(
            row["count"] for row in statistics(tsdl, trace, "--event", "sched_switch"))})
    return len(slices), len(cpu_time)
