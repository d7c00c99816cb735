"""The replay protocol, and the replay table that it shares with every other simulator."""
