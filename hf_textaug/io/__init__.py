"""Reading and writing the files that labelled text comes in.

`input_file` opens a file and `formats` says what it is. One module for each family of formats turns it into Arrow
tables and back; `reading` and `writing` hold the public functions.
"""

from .reading import read, tables
from .writing import check_output, write

__all__ = ["check_output", "read", "tables", "write"]
