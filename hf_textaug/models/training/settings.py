"""What a training run may be told."""

from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from datasets.fingerprint import Hasher

from ... import versions
from ...errors import TextAugError, unknown
from ...inference.checkpoint import Checkpoint
from ...lexicon import Tagger, Vectors
from ...storage import digest

PROTOCOLS = ("online", "paper")
BUILT_IN = ("auto", "frozen", "cnn", "att-blstm", "deep-cnn", "svm")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How to train. None means the default of the model, for the amount of data.

    Args:
        model: "auto", "frozen", "cnn", "att-blstm", "deep-cnn", "svm", or an encoder's Hub name or folder.
            By default "auto", or a word model where `vectors`, `options` or a `teacher` are given.
        teacher: "auto", a classifier or an encoder. It labels the unlabelled rows and variants for `model`.
        vectors: What `Vectors.load` takes. "none" learns an embedding from the rows.
        lang: The text's language code.
        tagger: What `Tagger.load` takes, for the methods that choose words by part of speech.
        freeze: Whether the word vectors stay as they are.
        epochs, batch_size, learning_rate: The schedule.
        precision: "fp32", "bf16" or "fp16".
        protocol: "online" for new variants each epoch, or "paper" for appended copies.
        copies, only_labels: How many copies are appended, and to the rows of which labels.
        dev_share: The part of the rows that chooses the epoch, where no dev rows are given: a tenth, but
            none of fewer than 2,000 rows for "auto", "frozen" and a model with a teacher.
        metric: The name of the score.
        options: Fields of the model's config, such as `num_filters`.
        roles: Which column is which, as in `Augmenter.on`.

    Example:
        >>> ta.models.Settings(model="cnn", options={"num_filters": 64}, roles={"label": "stars"}).protocol
        'online'
    """

    model: str | None = None
    teacher: str | Path | None = None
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
    dev_share: float | None = None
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
        if not 0 <= (self.dev_share or 0) < 1:
            raise TextAugError(f"dev_share must be at least 0 and below 1, not {self.dev_share}.")

    @property
    def means_auto(self) -> bool:
        """Whether the model is "auto", by name or because nothing here is meant for a word model."""
        if self.model:
            return self.model == "auto"
        return self.vectors is None and self.teacher is None and not self.options

    @property
    def digest(self) -> str:
        """Changes with any setting, and with the content of the vectors, the tagger and a local model."""
        values = {setting.name: getattr(self, setting.name) for setting in fields(self)}
        if self.vectors not in (None, "none"):
            values["vectors"] = Vectors.load(self.vectors, lang=self.lang).digest
        if self.tagger is not None:
            values["tagger"] = Tagger.load(self.tagger).digest
        for name in ("model", "teacher"):
            if values[name] and values[name] not in BUILT_IN and Path(values[name]).is_dir():
                values[name] = Checkpoint(values[name]).digest
        if (encoder := self.options.get("encoder")) and Path(encoder).is_dir():
            values["options"] = {**self.options, "encoder": Checkpoint(encoder).digest}
        if split := self.roles.get("tokenizer"):  # a function is known by its code, as `datasets` knows it
            values["roles"] = {**self.roles, "tokenizer": Hasher.hash(split)}
        if isinstance(self.only_labels, set | frozenset):
            values["only_labels"] = sorted(self.only_labels, key=repr)
        return digest(versions.fingerprint(), values)
