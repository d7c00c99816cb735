"""Compiled games behind the environment interface."""
