"""Does augmentation help on this data? `runs` trains, `statistics` judges and `report` shows.

This package is also the function `hf_textaug.study(...)`: Python gives a subpackage its parent's attribute of
the same name, so a function of that name would not last.
"""

import sys
from types import ModuleType
from typing import Any

from .design import study
from .results import Study

__all__ = ["Study", "study"]


class _Callable(ModuleType):
    def __call__(self, *args: Any, **kwargs: Any) -> Study:
        return study(*args, **kwargs)


sys.modules[__name__].__class__ = _Callable
