"""PUCT, Gumbel and one-ply search over determinizations, for any compiled game."""
