"""The `valuebench` command."""
