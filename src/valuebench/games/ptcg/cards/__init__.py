"""The card pool, the language that cards are written in, and their scripts."""
