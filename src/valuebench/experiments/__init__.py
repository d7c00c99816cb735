"""The experiments on networks. Each is a public function that builds on the commands in `api`."""
