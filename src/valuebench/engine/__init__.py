"""The game contract, state layouts, random streams, and the loops that play many games at once."""
