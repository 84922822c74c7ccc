"""For the benchmark: the resident MiB of tsdl after a tenth of N processes, and after all."""
import os
import sys
from pathlib import Path

from packets import Layout, Live
from relay import Relay

AT_ONCE, STREAMS = 10, 2
CLASSES = "".join(f'event {{ name = "other{id}"; id = {id}; fields := struct {{ u32 n; }}; }};\n'
                  for id in range(3, 23))


def start_process(session, number):
    layout = Layout(trace=number.to_bytes(16, "big"))
    trace = session.trace(f"ust/pid/workload-{number}", layout.metadata + CLASSES)
    for cpu in range(STREAMS):
        trace.stream(layout.packet([number], 4096, stream_instance_id=cpu), None,
                     name=f"chan_{cpu}")
    return trace


def main(count):
    relay, sizes = Relay(minor=14), []
    session = relay.session(ends=False)
    live = Live("print", relay.url)
    for first in range(1, count + 1, AT_ONCE):
        with relay.lock:
            traces = [start_process(session, first + each) for each in range(AT_ONCE)]
        live.lines(AT_ONCE * STREAMS)
        for trace in traces:
            trace.is_gone = True
        pages = int(Path(f"/proc/{live.process.pid}/statm").read_text().split()[1])
        sizes.append(pages * os.sysconf("SC_PAGE_SIZE") / 2**20)
    session.ends = True
    assert live.finish() == (0, "", "")
    print(sizes[len(sizes) // 10], sizes[-1])


if __name__ == "__main__":
    main(int(sys.argv[1]))
