"""Checks a stored dataset. It shares no code with the generator, and counts by methods of its own."""
