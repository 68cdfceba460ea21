"""What each column means, and columns to and from the engine.

`guess` works a `Schema` out, once. Everything else reads that schema, and looks at no column's name.
"""

from .roles import Roles
from .rows import Rows
from .schema import Schema

__all__ = ["Roles", "Rows", "Schema"]
