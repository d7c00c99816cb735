"""Loads users' code, and records all that it depends on, so that stored work is never reused wrongly."""
