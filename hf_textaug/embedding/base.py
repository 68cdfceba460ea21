"""What every embedding method has: settings, a name, and hooks for the layer to call."""

from __future__ import annotations

import inspect
import math
import re
from dataclasses import asdict, dataclass, fields
from typing import TYPE_CHECKING, Any, ClassVar

from ..errors import TextAugError, unknown

if TYPE_CHECKING:
    from torch import Tensor

    from .step import Setup, Step


@dataclass(frozen=True, kw_only=True)
class EmbeddingMethod:
    """The base of the embedding methods. A subclass overrides `perturb`, `loss` or both.

    Its settings are its dataclass fields, and are saved in the model's config under its `name()`.

    Args:
        p: The chance that a row is treated in a step.

    Example:
        >>> from dataclasses import dataclass
        >>> @dataclass(frozen=True, kw_only=True)
        ... class ShrinkWords(ta.EmbeddingMethod):
        ...     by: float = 0.5
        ...
        ...     def perturb(self, vectors, step):
        ...         return vectors * (1 - self.by * step.choose(self.p))
        >>> ShrinkWords(p=0.2).to_dict()
        {'name': 'shrink-words', 'p': 0.2, 'by': 0.5}
    """

    p: float = 1.0

    #: Every method that can be attached, by its name. A subclass enters when it is defined.
    registry: ClassVar[dict[str, type[EmbeddingMethod]]] = {}
    #: The second half of each batch must show the rows of the first half again.
    compares_variants: ClassVar[bool] = False
    #: `perturb` calls `step.blend_labels`.
    blends_labels: ClassVar[bool] = False
    #: `loss` calls `step.gradient`.
    needs_gradient: ClassVar[bool] = False

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if inspect.isabstract(cls) or not (cls.overrides("perturb") or cls.overrides("loss")):
            return
        home = cls.registry.get(cls.name(), cls).__module__
        # Other classes may be replaced, as when a notebook's cell runs again.
        if home != cls.__module__ and home.startswith(f"{__package__}."):
            raise TextAugError(
                f"{cls.name()!r} is a built-in embedding method. Give your class another name."
            )
        cls.registry[cls.name()] = cls

    def __post_init__(self) -> None:
        self._check_range("p", high=1)

    def _check_range(self, setting: str, high: float = math.inf) -> None:
        value = getattr(self, setting)
        if not 0 <= value <= high:
            raise TextAugError(f"{type(self).__name__}: {setting} must lie from 0 to {high}, not {value}.")

    @property
    def needs_tagger(self) -> bool:
        """Whether `prepare` needs a tokenizer and a part-of-speech tagger."""
        return False

    def prepare(self, setup: Setup) -> Any:
        """Called once for each model, by `attach`. The other hooks find the result in `step.prepared`."""
        return None

    def perturb(self, vectors: Tensor, step: Step) -> Tensor:
        """The word vectors, [rows, words, width], to go on with. The given ones must not be changed in place."""
        return vectors

    def loss(self, loss: Tensor, step: Step) -> Tensor:
        """The loss to go on with, once the model has run."""
        return loss

    @classmethod
    def overrides(cls, hook: str) -> bool:
        """Whether the class has a hook of this name that does something."""
        return getattr(cls, hook) is not getattr(EmbeddingMethod, hook)

    @classmethod
    def name(cls) -> str:
        """The class's name in kebab case, such as `gaussian-noise`."""
        return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "-", cls.__name__).lower()

    def to_dict(self) -> dict[str, Any]:
        """The name and the settings, as they are saved."""
        return {"name": self.name(), **asdict(self)}

    @staticmethod
    def from_dict(saved: dict[str, Any]) -> EmbeddingMethod:
        """The method that `to_dict` described."""
        settings = dict(saved)
        name = settings.pop("name", None)
        if name not in EmbeddingMethod.registry:
            error = unknown("embedding method", name, EmbeddingMethod.registry)
            raise TextAugError(f"{error} If it is your own, import its class first.")
        method = EmbeddingMethod.registry[name]
        known = [field.name for field in fields(method)]
        others = [setting for setting in settings if setting not in known]
        if others:
            raise unknown(f"setting of {name}", others[0], known)
        return method(**settings)
