"""Does augmentation help on this data? `runs` trains, `statistics` judges and `report` shows."""

from .design import study
from .results import Study
from .tuning import tune

__all__ = ["Study", "study", "tune"]
