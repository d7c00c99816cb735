"""Arrays in, estimates out. docs/method.md gives the formulas."""
