"""Seats, suits, holdings, shapes, deals, calls and dealprints. No I/O."""
