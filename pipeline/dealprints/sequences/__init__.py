"""A bidding system's auctions, counted exactly: its tree, and the check for holes and dead rules."""
