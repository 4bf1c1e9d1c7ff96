"""Libraries of random deals that are solved double dummy: the shipped one, and users' own."""
