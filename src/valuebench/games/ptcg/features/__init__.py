"""What a network is shown of a position and of each legal action."""
