"""Other people's games, as simulators. Each library is imported only when it is used."""
