"""The edit engine: batches of text, their tokens, stateless draws, and the one place where edits are applied.

The loops over bytes are Numba kernels, compiled on first use and kept on disk.
"""

from .batch import Batch, Notes
from .draws import Draws
from .edits import Edits, Fit
from .strings import Strings
from .tokens import Tokens

__all__ = ["Batch", "Draws", "Edits", "Fit", "Notes", "Strings", "Tokens"]
