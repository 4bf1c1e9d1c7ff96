"""Counts the deals that meet a condition, and draws them. docs/counting.md explains the method."""
