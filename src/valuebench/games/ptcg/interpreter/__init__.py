"""The instruction set that cards are compiled to, and the machine that runs it."""
