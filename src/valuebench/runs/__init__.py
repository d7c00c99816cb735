"""Run folders, shards and workers: the one way in which a long job keeps its work."""
