"""What every job does first: log to its file, and fail with the cause on the console."""

import atexit
import gc
import logging
import re
import sys
import time
from pathlib import Path
from types import TracebackType

from fairstudy.errors import FairstudyError

log = logging.getLogger("fairstudy")


def start(path: str) -> None:
    gc.set_threshold(100_000)  # importing large libraries would set off constant collections
    logging.basicConfig(filename=path, filemode="w", format="%(levelname)s %(message)s")
    logging.raiseExceptions = False  # on a full disk, the cause matters and not the lost log
    logging.captureWarnings(True)
    log.setLevel(logging.INFO)
    log.info("python=%s", sys.executable)

    def report(kind: type, error: BaseException, trace: TracebackType | None) -> None:
        expected = isinstance(error, FairstudyError)
        cause = error if expected else f"{kind.__name__}: {error}"
        message = f"fairstudy: {' '.join(str(cause).split())} (log: {path})"
        print(message, file=sys.stderr)
        log.error("\n%s", message, exc_info=None if expected else (kind, error, trace))

    sys.excepthook = report
    atexit.register(_finish)


def _finish() -> None:
    status = Path("/proc/self/status")  # getrusage's peak would include the parent's memory
    peak = re.search(r"VmHWM:\s*(\d+)", status.read_text()) if status.exists() else None
    log.info("cpu_seconds=%.2f peak_mb=%s", time.process_time(), peak and int(peak[1]) >> 10)
    gc.freeze()  # the collector's last pass over the imported libraries would only delay the exit
