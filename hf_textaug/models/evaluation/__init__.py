"""Scoring a trained classifier."""
