"""How far a run has got: a bar on a terminal, and elsewhere a line for each tenth."""

import sys
from typing import Any


class Progress:
    def __init__(self) -> None:
        self.bar: Any = None
        self.tenths = -1

    def show(self, done: int, total: int) -> None:
        if sys.stderr.isatty():
            if self.bar is None:
                from tqdm import tqdm  # slow to import

                self.bar = tqdm(desc="Study", unit="step", total=total, leave=False)
            self.bar.total = total
            self.bar.update(done - self.bar.n)
        elif (tenths := 10 * done // total) > self.tenths:
            self.tenths = tenths
            print(f"Study: {done} of {total} steps done", file=sys.stderr)

    def close(self) -> None:
        if self.bar is not None:
            self.bar.close()
