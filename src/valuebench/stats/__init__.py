"""Estimators that turn arrays into figures with intervals. docs/reference/method.md gives the formulas."""
