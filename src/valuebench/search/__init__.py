"""Search. It knows no particular game."""
