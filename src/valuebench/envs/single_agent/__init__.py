"""Our compiled games as single-agent environments, for Gymnasium's trainers and Stable-Baselines3."""
