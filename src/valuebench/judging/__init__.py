"""Judges the decisions of a game that has been played, and separates them from its luck."""
