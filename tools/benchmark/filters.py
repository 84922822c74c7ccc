"""What a filter adds to counting."""
from .measure import Command, Failure, measure_in_turn
from .rows import TSDL, Rows, count

MOST_SLOWDOWN = 1.5
TARGETED = "size > 60000"
OTHERS = "$ctx.vtid != 0", '$name == "*:alloc" && (size < 100 || ptr & 0xff == 0)', "$tid != 0"


def where(rows: Rows) -> None:
    """count --where beside plain count"""
    trace = rows.main_trace()
    rows.report.begin(f"filters, {rows.events:,} events")
    plain: Command = [TSDL, "count", "--jobs", 1, trace]
    for expression in TARGETED, *OTHERS:
        if not count("--where", expression, trace):
            raise Failure(f"no event passes {expression}")
        ours, peer = measure_in_turn([*plain, "--where", expression], plain, rows.events)
        rows.report.add(f"--where '{expression}'", ours, ("count --jobs 1", peer),
                        ratio=1 / MOST_SLOWDOWN if expression == TARGETED else None)


GROUPS = (where,)
