"""What every job does first: log to its file, and fail with the cause on the console."""

import atexit
import gc
import logging
import resource
import sys
import time
from types import TracebackType

from fairstudy.errors import FairstudyError

log = logging.getLogger("fairstudy")


def start(path: str) -> None:
    gc.set_threshold(100_000)  # importing large libraries would set off constant collections
    logging.basicConfig(filename=path, filemode="w", format="%(levelname)s %(message)s")
    logging.captureWarnings(True)
    log.setLevel(logging.INFO)

    def report(kind: type, error: BaseException, trace: TracebackType | None) -> None:
        expected = isinstance(error, FairstudyError)
        log.error("%s", error, exc_info=None if expected else (kind, error, trace))
        cause = error if expected else f"{kind.__name__}: {error}"
        print(f"fairstudy: {cause} (log: {path})", file=sys.stderr)

    sys.excepthook = report
    atexit.register(_finish)


def _finish() -> None:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak >> (20 if sys.platform == "darwin" else 10)
    log.info("cpu_seconds=%.2f peak_mb=%d", time.process_time(), megabytes)
    gc.freeze()  # the collector's last pass over the imported libraries would only delay the exit
