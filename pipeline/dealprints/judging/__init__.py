"""Trying a bidding system: on given deals, beside real players, and against another system."""
