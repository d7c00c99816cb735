"""The public functions. `valuebench` itself exports them."""
