"""Real deals: reading sources, the archive, search, duplicates and the audit."""
