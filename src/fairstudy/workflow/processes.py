"""How the jobs' processes start and stop, where Snakemake's own way falls short."""

import hashlib
import shlex
import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path
from types import FrameType
from uuid import uuid4

import psutil
from snakemake.shell import shell

received: list[int] = []  # the signals that have asked this run to stop


def shield_interpreter() -> None:
    """Snakemake puts Python's path into commands unquoted. If that breaks it, use a launcher."""
    quoted = shlex.quote(sys.executable)
    if quoted == sys.executable:
        return
    name = hashlib.sha256(quoted.encode()).hexdigest()[:16]
    launcher = Path(f".snakemake/fairstudy/python.{name}")  # relative, so free of spaces
    if not launcher.exists():
        launcher.parent.mkdir(parents=True, exist_ok=True)
        draft = launcher.with_name(f"draft.{uuid4().hex}")
        draft.write_text(f'#!/bin/sh\nexec {quoted} "$@"\n')
        draft.chmod(0o755)
        draft.replace(launcher)
    sys.executable = str(launcher)


def stop_on_signals() -> None:
    """By itself, Snakemake waits for its jobs on SIGTERM, and leaves them running on SIGHUP."""
    for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, _stop)


def _stop(number: int, frame: FrameType | None) -> None:
    if received and number != signal.SIGINT:  # let the first finish cancelling
        return
    received.append(number)
    shell.prefix("exit 1;")  # for a job that is just about to start
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            process.kill()
    raise KeyboardInterrupt  # on which Snakemake cancels its jobs on a cluster


def drop_timers() -> None:
    """The scheduler's last reminders to itself would hold up the exit for a second."""
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.cancel()
