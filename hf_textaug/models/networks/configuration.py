"""The settings of the classifiers.

This file, `layers.py`, `modeling.py` and `entity_marker.py` are copied beside every saved model, for users
of `trust_remote_code`. They may import only one another, torch and transformers.
"""

from dataclasses import fields
from typing import Any

from transformers import PreTrainedConfig

FORMAT_VERSION = 2  # format 1 lacks some settings, whose defaults suit it
# What transformers and `attach` add to a saved config.
_EXTRAS = """auto_map model_type use_cache pad_token_id bos_token_id eos_token_id output_attentions
    custom_pipelines _name_or_path _commit_hash _attn_implementation embedding_augmentation"""


class VersionedConfig(PreTrainedConfig):
    """`marker_ids` holds the ids of <e1>, </e1>, <e2> and </e2>, or None for sentences without entities.

    For regression, the head's output is multiplied by `label_scale` and added to `label_mean`.
    """

    format_version: int = FORMAT_VERSION
    marker_ids: tuple[int, ...] | list[int] | None = None
    freeze_embeddings: bool = False
    label_mean: float = 0.0
    label_scale: float = 1.0

    def __post_init__(self, **kwargs: Any) -> None:
        super().__post_init__(**kwargs)
        if self.format_version not in (1, FORMAT_VERSION):
            raise ValueError(
                f"The model is saved in format {self.format_version!r}, and this release reads "
                f"format {FORMAT_VERSION}. Upgrade hf-textaug."
            )
        self.format_version = FORMAT_VERSION
        # transformers keeps whatever it does not know as an attribute.
        if unknown := (kwargs.keys() & vars(self).keys()) - set(_EXTRAS.split()):
            raise ValueError(
                f"{type(self).__name__} has no settings {sorted(unknown)}. Correct or remove them."
            )
        inherited = {field.name for field in fields(PreTrainedConfig)}
        for field in fields(self):
            if field.name not in inherited:
                _check(field.name, getattr(self, field.name), field.default)


def _check(name: str, value: Any, default: Any) -> None:
    """A setting must be of the kind of its default."""
    if isinstance(default, bool):
        sound, wanted = isinstance(value, bool), "true or false"
    elif isinstance(default, int):
        least = 0 if name in ("position_dim", "pad_token_id") else 1
        sound, wanted = isinstance(value, int) and value >= least, f"a whole number of at least {least}"
    elif name in ("label_mean", "label_scale"):
        sound, wanted = isinstance(value, int | float), "a number"
    elif isinstance(default, float):
        sound, wanted = isinstance(value, int | float) and 0 <= value < 1, "at least 0 and below 1"
    elif isinstance(default, tuple) and not (name == "marker_ids" and value is None):
        listed = isinstance(value, list | tuple) and len(value) == len(default)
        sound = listed and all(isinstance(each, int) and each > 0 for each in value)
        wanted = f"{len(default)} whole numbers above 0"
    else:
        return
    if not sound:
        raise ValueError(f"{name} must be {wanted}, not {value!r}.")


class WordModelConfig(VersionedConfig):
    """What the models over word vectors share.

    With entities, each word also gets an embedding of `position_dim` for its distance to either entity
    (Zeng et al. 2014; 0 turns that off), and `position_indicators` keeps the markers as words (Zhou et al.
    2016). The default `marker_ids` are those of `word_tokenizer`. A row without all four markers is read as
    a plain sentence, or refused if `require_entities`. With `pairs`, the two texts that `token_type_ids` tell
    apart are each encoded, and then compared.
    """

    marker_ids: tuple[int, ...] | list[int] | None = (2, 3, 4, 5)
    require_entities: bool = False
    pairs: bool = False
    vocab_size: int = 6
    embedding_dim: int = 300
    pad_token_id: int = 0
    position_dim: int = 16
    max_distance: int = 30
    position_indicators: bool = True
    embedding_dropout: float = 0.3
    dropout: float = 0.3


class CnnConfig(WordModelConfig):
    """The settings of the CNN.

    Args:
        num_filters, kernel_size: The size of the convolution.
        lexical_features: Show the classifier the mean vector of each entity.
        lexical_context: Show it the words to each entity's left and right.

    Example:
        >>> ta.models.CnnConfig(num_filters=64).kernel_size
        3
    """

    model_type = "textaug-cnn"

    num_filters: int = 256
    kernel_size: int = 3
    lexical_features: bool = False
    lexical_context: bool = False


class AttBlstmConfig(WordModelConfig):
    """The settings of the attention BLSTM.

    Args:
        hidden_size: The width of the LSTM.
        lexical_features: Show the classifier the mean LSTM state of each entity.

    Example:
        >>> ta.models.AttBlstmConfig().hidden_size
        128
    """

    model_type = "textaug-att-blstm"

    embedding_dropout: float = 0.4
    hidden_size: int = 128
    lexical_features: bool = False


class DeepCnnConfig(WordModelConfig):
    """The Indic paper gives the kernels and the first two filter counts; the other sizes are ours.

    Args:
        filters, kernel_sizes: The sizes of the four convolutions.
        pool_size: That of the pooling after the first two.
        hidden_size: The width of the dense layer.

    Example:
        >>> ta.models.DeepCnnConfig(hidden_size=64).pool_size
        3
    """

    model_type = "textaug-deep-cnn"

    embedding_dim: int = 100
    embedding_dropout: float = 0.1
    filters: tuple[int, ...] | list[int] = (756, 756, 256, 256)
    kernel_sizes: tuple[int, ...] | list[int] = (7, 7, 3, 3)
    pool_size: int = 3
    hidden_size: int = 256


class EntityMarkerConfig(VersionedConfig):
    """The settings of a head on a transformers encoder.

    Args:
        encoder: The encoder's config, as a dict.
        dropout: That of the head.
        normalize: Scale the features to length 1, as sentence encoders are trained to have them.
        prompt_ids: The ids of the mask and the separator. With them, the two entities are repeated after the
            text with a mask between them, whose state the head reads too.
        votes: The head gives each token a logit for each class. A class's probability is its tokens' share
            of one softmax over all of those, so that a single word can decide it.

    Example:
        >>> ta.models.EntityMarkerConfig(encoder={"model_type": "bert"}).dropout
        0.1
    """

    model_type = "textaug-entity-marker"

    encoder: dict[str, Any] | None = None
    dropout: float = 0.1
    normalize: bool = False
    prompt_ids: list[int] | None = None
    votes: bool = False
