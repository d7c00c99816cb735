"""What each player knows, and how the cards that a player cannot see are dealt anew."""
