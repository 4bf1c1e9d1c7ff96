"""What the cards are worth double dummy: solving given deals, and comparing contracts and opening leads."""
