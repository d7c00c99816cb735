"""The environment interface, and each kind of game behind it. A library is imported only when it is used."""
