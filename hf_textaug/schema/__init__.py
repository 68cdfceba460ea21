"""Data set columns to and from the engine."""

from .layout import Layout, Roles
from .rows import MAX_TEXT_BYTES, Rows

__all__ = ["MAX_TEXT_BYTES", "Layout", "Roles", "Rows"]
