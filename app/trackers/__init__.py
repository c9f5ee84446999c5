"""Tracker drivers. `choice.py` has the table of them."""
