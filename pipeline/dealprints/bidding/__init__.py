"""Bidding systems: their files, and the calls that they make."""
