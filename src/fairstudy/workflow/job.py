"""What every job does first: send all it prints to its log, where a failure leaves its cause."""

import atexit
import errno
import gc
import logging
import os
import re
import sys
import time
from contextlib import suppress
from pathlib import Path
from types import TracebackType

from fairstudy.core.errors import FairstudyError

log = logging.getLogger("fairstudy")


def collect_seldom() -> None:
    """Importing large libraries sets off constant collections, and a last one delays the exit."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def start(path: str) -> None:
    collect_seldom()
    file, screen = Path(path).open("w", encoding="utf-8"), os.dup(2)  # noqa: SIM115
    for stream in 1, 2:  # a talkative learner would flood the screen
        os.dup2(file.fileno(), stream)
    logging.basicConfig(stream=file, format="%(levelname)s %(message)s")
    logging.raiseExceptions = False  # on a full disk, the cause matters and not the lost log
    logging.captureWarnings(True)
    log.setLevel(logging.INFO)
    log.info("python=%s", sys.executable)

    def report(kind: type, error: BaseException, trace: TracebackType | None) -> None:
        expected = isinstance(error, FairstudyError)
        first = _full_disk_behind(error) or error
        cause = error if expected else f"{type(first).__name__}: {first}"
        message = f"fairstudy: {' '.join(str(cause).split())} (log: {path})"
        log.error("\n%s", message, exc_info=None if expected else (kind, error, trace))
        if not cause_in(path):
            os.write(screen, f"{message}\n".encode())

    sys.excepthook = report
    atexit.register(_finish)


def _full_disk_behind(error: BaseException | None) -> BaseException | None:
    """A library may fail in some other way while it cleans up after a full disk."""
    while error and not (isinstance(error, OSError) and error.errno == errno.ENOSPC):
        error = error.__context__
    return error


def cause_in(path: str) -> str | None:
    """Why a job failed, if its log says."""
    with suppress(OSError), Path(path).open(encoding="utf-8", errors="replace") as lines:
        return next((line.rstrip() for line in lines if line.startswith("fairstudy: ")), None)
    return None


def _finish() -> None:
    status = Path("/proc/self/status")  # getrusage's peak would include the parent's memory
    peak = re.search(r"VmHWM:\s*(\d+)", status.read_text()) if status.exists() else None
    log.info("cpu_seconds=%.2f peak_mb=%s", time.process_time(), peak and int(peak[1]) >> 10)
