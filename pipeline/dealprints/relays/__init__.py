"""Relays and dialogues: how much of a hand's shape the bids below a ceiling can describe."""
