"""Deal filters: text, then a syntax tree, then one resolved form, which can test a deal."""
