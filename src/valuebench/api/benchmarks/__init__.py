"""The parts of `valuebench bench`."""
