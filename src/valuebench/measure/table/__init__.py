"""Replay tables. docs/tables.md describes the format."""
