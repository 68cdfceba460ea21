"""Rows for other libraries' training loops."""
