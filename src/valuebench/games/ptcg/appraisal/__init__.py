"""Who will win, with `rules` in both seats: a small model, fitted by `tools/fit_appraisal.py`."""
