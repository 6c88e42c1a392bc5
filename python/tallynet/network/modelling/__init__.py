"""Diagnosis, decisions and networks that repeat over time."""
