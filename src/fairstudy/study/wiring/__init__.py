"""A study, wired once: which stage takes which results, and which slice of the config.

The workflow, `fairstudy.run`, the tests and the benchmarks all compute these tasks. A task is given
no setting that it does not use, so that no other setting makes it run again.
"""
