"""Runs a dealer script: its deals, its statistics and its layouts."""
