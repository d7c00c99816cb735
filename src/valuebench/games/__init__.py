"""The games that come with valuebench, a folder each."""
