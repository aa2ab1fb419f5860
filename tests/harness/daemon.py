"""Keeps a server running for the length of a block."""

import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

STARTUP_SECONDS = 300


@contextmanager
def running(command: Sequence[str | Path], folder: Path, is_ready: Callable[[], bool], user: str | None = None,
            stop: signal.Signals = signal.SIGKILL, environment: Mapping[str, str] | None = None) -> Iterator[int]:
    """Gives the server's pid. The block may suspend or kill it. The output goes to `log` in the folder."""
    log = folder / "log"
    with log.open("wb") as output:
        process = subprocess.Popen(command, cwd=folder, user=user, env=environment, stdin=subprocess.DEVNULL,
                                   stdout=output, stderr=output, start_new_session=True)
    try:
        deadline = time.monotonic() + STARTUP_SECONDS
        while not is_ready():
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{command[0]} did not start:\n{log.read_text(errors='replace')[-4000:]}")
            time.sleep(0.05)
        yield process.pid
    finally:
        process.send_signal(stop)
        process.send_signal(signal.SIGCONT)
        process.wait()
