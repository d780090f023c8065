"""Fitted objects as plain data, which can be loaded without running code from the file.

`document` writes and reads format 2, and `pickles` reads format 1. Reading either gives an `inert`
description, and imports nothing. `building` makes the objects, if every name is `known` or trusted.
"""
