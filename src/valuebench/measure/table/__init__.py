"""Replay tables. docs/guides/replay-tables.md describes the format."""
