"""What a run prints: its progress, and then the findings or the cause of a failure.

Snakemake's own account goes to its log file, and to the screen too with `--verbose`.
"""

import logging
import re
import sys
from pathlib import Path
from typing import Any

from snakemake.common import NOTHING_TO_BE_DONE_MSG
from snakemake.logging import DefaultFormatter, logger
from snakemake_interface_logger_plugins.common import LogEvent

from fairstudy.workflow import job, processes
from fairstudy.workflow.progress import Progress

_KILLED = re.compile("SIGKILL|status 137|OUT_OF_MEMORY|TIMEOUT")


def attach(workflow: Any, results: str) -> None:
    """Take the place of Snakemake's screen output, unless a logger plugin already has."""
    screen = next((it for it in logger.handlers if it.name == "DefaultStreamHandler"), None)
    if screen and workflow.is_main_process:
        logger.removeHandler(screen)
        logger.addHandler(Console(screen, workflow, Path(results)))


class Console(logging.Handler):
    """Follows Snakemake's events. Snakemake closes it when the run ends, however it ends."""

    home = Path()  # the working folder, as seen from where the user gave the command

    def __init__(self, screen: logging.Handler, workflow: Any, results: Path) -> None:
        super().__init__()
        self.setFormatter(DefaultFormatter())
        self.screen, self.results = screen, results
        self.settings = workflow.output_settings
        self.logs = workflow.logger_manager.get_logfile()
        self.is_verbose = self.settings.verbose or self.settings.printshellcmds
        self.progress = Progress()
        self.held: list[logging.LogRecord] = []  # the answer, if no job starts, as in a dry run
        self.errors: list[logging.LogRecord] = []
        self.failed: dict[int, dict[str, Any]] = {}  # by id, until a retry succeeds
        self.planned: dict[str, int] = {}  # the number of jobs of each rule
        self.has_started = self.is_done = self.is_current = self.has_ended = False

    def emit(self, record: logging.LogRecord) -> None:
        self._follow(record)
        if record.levelno >= logging.ERROR:
            self.errors.append(record)
        if self.is_verbose or record.levelno == logging.WARNING:
            self.screen.handle(record)
        elif not self.has_started:
            self.held.append(record)

    def _follow(self, record: logging.LogRecord) -> None:
        fields = vars(record)
        match fields.get("event"):
            case LogEvent.RUN_INFO:
                self.planned = fields.get("stats", self.planned)
            case LogEvent.JOB_STARTED if not self.has_started:
                self.has_started = True
                self._show(0, self.planned.get("total", 1))
            case LogEvent.PROGRESS if self.has_started:
                self.is_done = fields["done"] == fields["total"]
                if self.is_done:
                    self.errors.clear()  # retries have mended them
                self._show(fields["done"], fields["total"])
            case LogEvent.JOB_ERROR:
                self.failed[fields["jobid"]] = fields
            case LogEvent.GROUP_ERROR:
                self.failed |= {it["jobid"]: it for it in fields["job_error_info"]}
            case LogEvent.JOB_FINISHED:
                self.failed.pop(fields["job_id"], None)
            case None if record.msg == NOTHING_TO_BE_DONE_MSG:
                self.is_current = True

    def _show(self, done: int, total: int) -> None:
        if not (self.is_verbose or self.settings.quiet):
            self.progress.show(done, total)

    def close(self) -> None:
        if not self.has_ended:  # Python closes every handler again at exit
            self.has_ended = True
            self.progress.close()
            self._conclude()
        super().close()

    def _conclude(self) -> None:
        if processes.received:
            print("The study was stopped. Run it again to carry on.", file=sys.stderr)
        elif self.errors:
            print(self._cause(), file=sys.stderr)
            print("The study did not finish. Run it again to carry on.", file=sys.stderr)
            for log in self.logs:
                print(f"Complete log(s): {log}", file=sys.stderr)
        elif self.is_current:
            print(NOTHING_TO_BE_DONE_MSG, file=sys.stderr)
            self._findings()
        elif not self.has_started:
            for record in self.held:
                self.screen.handle(record)
        elif self.is_done and "all" in self.planned:
            self._findings()
        elif self.is_done and "stage" in self.planned:
            print("Staged. The study can now run without a network.")

    def _findings(self) -> None:
        summary = self.results / "summary.txt"
        if summary.exists():
            print(summary.read_text(encoding="utf-8"))
            print(f"Report: {self.home / self.results / 'report.html'}")

    def _cause(self) -> str:
        logs = [(it["rule_name"], log) for it in self.failed.values() for log in it["log"]]
        for _, log in logs:
            if cause := job.cause_in(log):
                return cause
        # No job could report it.
        errors = "\n".join(map(self.format, self.errors))
        if "No space left on device" in errors:
            return "fairstudy: No space left on device."
        if logs and _KILLED.search(errors):
            rule, log = logs[0]
            return f"fairstudy: A {rule} job was killed. Was it out of memory? (log: {log})"
        return "\n".join(line[:300] for line in errors.splitlines()[-20:])
