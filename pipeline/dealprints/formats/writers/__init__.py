"""One module for each `DealFormat`."""
