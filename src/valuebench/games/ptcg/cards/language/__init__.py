"""The verbs of the card language. Each returns an Effect, which `cards/assembler.py` compiles to ops."""
