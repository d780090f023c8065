"""A study's figures and tables. Every module here is found by `contents`.

The planner imports them all on every run, so pandas and the plotting libraries are imported
inside the functions that use them.
"""
