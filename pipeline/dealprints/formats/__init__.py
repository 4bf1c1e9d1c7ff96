"""Deal files: one reader and one writer for each format, and the record that they share."""
