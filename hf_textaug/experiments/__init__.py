"""Does augmentation help on this data? `runs` trains, `statistics` judges and `report` shows."""

from .design import study
from .perturbations import robustness
from .results import Study
from .tuning import tune

__all__ = ["Study", "robustness", "study", "tune"]
