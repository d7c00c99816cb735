"""Results as sentences, tables, plots and files."""
