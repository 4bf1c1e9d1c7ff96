"""Checks a stored dataset, by methods of its own and with no import of the generator.

Only the generator can read filters and systems, so `remade` runs it for the tables that come from them.
"""
