"""The stored dataset: building it, describing it and reading it."""
