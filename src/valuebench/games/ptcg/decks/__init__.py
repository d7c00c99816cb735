"""Deck lists: reading them, checking them, and those that we ship."""
