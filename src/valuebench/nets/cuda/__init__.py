"""A sparse network on a GPU, where each thread plays a game by the code of `nets/compiled`."""
