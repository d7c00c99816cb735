"""Each command's options, declared once as a config class.

The command's flags, help, validation, Python signature and recorded settings all follow from that class.
Nothing here imports NumPy or anything heavier, so that `valuebench --help` answers at once.
"""
