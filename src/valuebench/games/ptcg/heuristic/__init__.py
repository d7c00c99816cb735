"""The `rules` policy. It knows no card: it reads what each script is forecast to gain."""
