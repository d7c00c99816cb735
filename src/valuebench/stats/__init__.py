"""Estimators that turn arrays into figures with intervals. docs/method.md gives the formulas."""
