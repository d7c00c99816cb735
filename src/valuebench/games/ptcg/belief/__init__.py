"""Each player's information set, and determinization: sampling the cards that a player cannot see."""
