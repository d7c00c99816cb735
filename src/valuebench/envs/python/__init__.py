"""Games whose states are Python objects, and the tests that their chance can be redrawn."""
