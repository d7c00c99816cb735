"""Matches, tournaments and ratings of agents."""
