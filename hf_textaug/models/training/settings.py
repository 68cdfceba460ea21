"""What a training run may be told."""

from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from datasets.fingerprint import Hasher

from ...errors import TextAugError, unknown
from ...inference.checkpoint import Checkpoint
from ...lexicon import Tagger, Vectors
from ...storage import digest

BEHAVIOUR = 3  # raise it when the same settings train another model, so that stored runs are not reused
PROTOCOLS = ("online", "paper")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """None means the default of the model, for the amount of data. docs/training.md lists them all."""

    model: str | None = None
    vectors: Any = None
    lang: str | None = None
    tagger: Any = None
    freeze: bool | None = None
    epochs: int | None = None
    batch_size: int | None = None
    learning_rate: float | None = None
    precision: str | None = None
    protocol: str = "online"
    copies: int = 1
    only_labels: Any = None
    dev_share: float = 0.1
    metric: str | None = None
    options: dict[str, Any] = field(default_factory=dict)
    roles: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.protocol not in PROTOCOLS:
            raise unknown("protocol", self.protocol, PROTOCOLS)
        if self.precision not in (None, "fp32", "bf16", "fp16"):
            raise unknown("precision", str(self.precision), ("fp32", "bf16", "fp16"))
        for name in ("epochs", "batch_size", "learning_rate", "copies"):
            if (value := getattr(self, name)) is not None and not value > 0:
                raise TextAugError(f"{name} must be above 0, not {value}.")
        if not 0 <= self.dev_share < 1:
            raise TextAugError(f"dev_share must be at least 0 and below 1, not {self.dev_share}.")

    @property
    def digest(self) -> str:
        """Changes with any setting, and with the content of the vectors, the tagger and a local encoder."""
        values = {setting.name: getattr(self, setting.name) for setting in fields(self)}
        if self.vectors not in (None, "none"):
            values["vectors"] = Vectors.load(self.vectors, lang=self.lang).digest
        if self.tagger is not None:
            values["tagger"] = Tagger.load(self.tagger).digest
        if self.model and Path(self.model).is_dir():
            values["model"] = Checkpoint(self.model).digest
        if (encoder := self.options.get("encoder")) and Path(encoder).is_dir():
            values["options"] = {**self.options, "encoder": Checkpoint(encoder).digest}
        if split := self.roles.get("tokenizer"):  # a function is known by its code, as `datasets` knows it
            values["roles"] = {**self.roles, "tokenizer": Hasher.hash(split)}
        if isinstance(self.only_labels, set | frozenset):
            values["only_labels"] = sorted(self.only_labels, key=repr)
        return digest(BEHAVIOUR, values)
