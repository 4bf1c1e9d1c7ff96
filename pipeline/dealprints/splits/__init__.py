"""How the missing cards of a suit lie between two hidden hands."""
