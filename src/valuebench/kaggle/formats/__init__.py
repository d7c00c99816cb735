"""Writes our state in the official engine's formats."""
