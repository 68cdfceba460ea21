"""Whole data sets: augmenting them, and reading and writing their files."""
