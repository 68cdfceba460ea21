"""Methods that augment word vectors while a model trains.

The text commands read the methods' names from here, so torch is imported only once a method is attached.
"""

from .adversarial import Adversarial
from .attachment import attach, detach
from .base import EmbeddingMethod
from .consistency import Consistency
from .interpolation import Extrapolation, Interpolation
from .mixup import Mixup
from .noise import GaussianNoise, RandomNoise

__all__ = [
    "Adversarial",
    "Consistency",
    "EmbeddingMethod",
    "Extrapolation",
    "GaussianNoise",
    "Interpolation",
    "Mixup",
    "RandomNoise",
    "attach",
    "detach",
]
