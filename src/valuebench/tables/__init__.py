"""Reads users' tables, however they were saved or typed."""
