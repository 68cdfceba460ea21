"""What is kept on disk to save time: stores of arrays, and values by key."""

from .key_value import KeyValueCache
from .store import Store

__all__ = ["KeyValueCache", "Store"]
