"""Our state, pieced together from what one player is shown by the official engine."""
