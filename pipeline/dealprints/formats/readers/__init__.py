"""One reader for each format. A new format is a module here and a row in `registry`."""
