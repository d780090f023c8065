"""Training loops on JAX, which the extra `deep` installs. Import its modules only to fit.

They take and return NumPy arrays, so that a fitted model decides, and is loaded, without JAX. Each
compiles one step on one batch, so that tables of any length share the compiled code.
"""

from importlib.util import find_spec


def missing_extra() -> str:
    """How to install what the loops need, or an empty string if it is there."""
    if find_spec("jax") and find_spec("optax"):
        return ""
    return 'it needs the extra "deep". In a clone of fairstudy, run: pip install ".[deep]"'
