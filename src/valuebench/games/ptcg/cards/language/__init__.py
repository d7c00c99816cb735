"""The verbs of the card language. Each gives an Effect, and `assembler.py` turns those into Op records."""
