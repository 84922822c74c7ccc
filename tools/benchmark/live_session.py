"""A real LTTng live session: private session and relay daemons on the loopback address."""
import os
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from .measure import Failure, execute

HERE = Path(__file__).resolve().parent
NOBODY = 65534


def wait_for(what: str, condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        if time.monotonic() > deadline:
            raise Failure(f"waited in vain for {what}")
        time.sleep(0.02)


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        ports = [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
                 for _ in range(count)]
    return ports


class Daemons:
    """Root has one session daemon for the whole machine; any other user one for each LTTNG_HOME."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self.control_port, self.data_port, self.live_port = free_ports(3)
        self.origin = f"net://127.0.0.1:{self.live_port}"
        self.prefix = ["env", f"LTTNG_HOME={home}", "LTTNG_UST_ALLOW_BLOCKING=1"]
        if os.getuid() == 0:
            os.chown(home, NOBODY, NOBODY)
            self.prefix += ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]

    @contextmanager
    def running(self, *command: str) -> Iterator[None]:
        with subprocess.Popen([*self.prefix, *command], cwd=self.home, stdout=subprocess.DEVNULL,
                              stderr=subprocess.DEVNULL) as process:
            try:
                yield
            finally:
                process.terminate()

    def are_ready(self) -> bool:
        with socket.socket() as probe:
            return not probe.connect_ex(("127.0.0.1", self.live_port)) and not subprocess.run(
                [*self.prefix, "lttng", "--no-sessiond", "list"], capture_output=True).returncode

    def lttng(self, *arguments: str) -> str:
        return execute([*self.prefix, "lttng", "--no-sessiond", *arguments], cwd=self.home)

    def url(self, name: str) -> str:
        return f"{self.origin}/host/{socket.gethostname()}/{name}"

    def start(self, name: str, *channel: str, timer_us: int = 100_000) -> str:
        """Starts a session that discards nothing, and returns its URL."""
        self.lttng("create", name, f"--live={timer_us}",
                   f"--set-url=net://127.0.0.1:{self.control_port}:{self.data_port}")
        self.lttng("enable-channel", "-u", "--subbuf-size=256K", "--num-subbuf=8",
                   "--blocking-timeout=inf", *channel, "chan")
        self.lttng("add-context", "-u", "-c", "chan", "-t", "vpid", "-t", "vtid", "-t", "procname")
        self.lttng("enable-event", "-u", "-c", "chan", "bench:*")
        self.lttng("start")
        return self.url(name)

    def work(self, events: int, linger_ms: int = 0) -> None:
        execute([*self.prefix, self.home / "workload", events, linger_ms], cwd=self.home)

    def stored(self, name: str) -> Path:
        """The relay's copy of a session."""
        return next((self.home / "relay").glob(f"*/{name}-*"))


@contextmanager
def daemons() -> Iterator[Daemons]:
    home = Path(tempfile.mkdtemp(prefix="tsdl-live-"))
    try:
        own = Daemons(home)
        execute(["cc", "-O2", f"-I{HERE}", HERE / "workload.c", "-o", home / "workload",
                 "-pthread", "-llttng-ust", "-ldl"])
        with own.running("lttng-relayd", f"--output={home}/relay",
                         f"--control-port=tcp://127.0.0.1:{own.control_port}",
                         f"--data-port=tcp://127.0.0.1:{own.data_port}",
                         f"--live-port=tcp://127.0.0.1:{own.live_port}"):
            with own.running("lttng-sessiond", "--no-kernel", "--quiet"):
                wait_for("LTTng's daemons", own.are_ready)
                yield own
    finally:
        shutil.rmtree(home, ignore_errors=True)
