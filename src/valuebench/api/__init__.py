"""One public function for each command, its config class, and the registry of game and agent names."""
