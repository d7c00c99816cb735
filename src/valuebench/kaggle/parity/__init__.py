"""Our Pokémon TCG engine against the official one, decision by decision."""
