"""numba's cache, made safe for many jobs on a shared file system and on mixed processors.

Left alone, two processes that compile at once can pair one's index with the other's machine code.
So each processor and each version of the source has its own folder, and a lock guards it.
"""

import hashlib
import inspect
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from filelock import FileLock
from llvmlite import binding
from platformdirs import user_cache_dir


def cached_jit(**options: Any) -> Callable[[Callable], Any]:
    """As `numba.njit(cache=True)`. With nowhere to write, each process compiles for itself."""

    def decorate(function: Callable) -> Any:
        folder = cache_folder(Path(inspect.getfile(function)))
        try:
            folder.mkdir(parents=True, exist_ok=True)
            (folder / "lock").open("a").close()
        except OSError:
            return numba.njit(**options)(function)
        config: Any = numba.config
        usual, config.CACHE_DIR = config.CACHE_DIR, str(folder)
        kernel = numba.njit(cache=True, **options)(function)
        config.CACHE_DIR = usual
        kernel.compile = FileLock(folder / "lock")(kernel.compile)
        return kernel

    return decorate


def cache_folder(source: Path) -> Path:
    processor = binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()
    setting = processor, os.environ.get("NUMBA_CPU_NAME"), numba.__version__, sys.version
    # numba would miss an edit to a helper in another file, so the whole folder's source counts.
    code = b"".join(file.read_bytes() for file in sorted(source.parent.glob("*.py")))
    key = hashlib.sha256(repr(setting).encode() + code).hexdigest()[:16]
    return Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_dir("fairstudy"), f"compiled/{key}")
