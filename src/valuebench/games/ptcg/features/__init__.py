"""The features that a network gets of a position and of each legal action."""
