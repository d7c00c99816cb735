"""The rules of the game: its state, its turn, and what each move does."""
