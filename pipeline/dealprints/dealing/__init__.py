"""Deals boards that pass a filter."""
