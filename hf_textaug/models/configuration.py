"""The settings of the classifiers.

This file, `layers.py`, `modeling.py` and `entity_marker.py` are copied beside every saved model, for users
of `trust_remote_code`. They may import only one another, torch and transformers.
"""

from dataclasses import fields
from typing import Any

from transformers import PreTrainedConfig

FORMAT_VERSION = 1
# What transformers, `attach` and `Classifier` add to a saved config.
_EXTRAS = """auto_map model_type use_cache pad_token_id bos_token_id eos_token_id output_attentions
    _name_or_path _commit_hash embedding_augmentation"""


class VersionedConfig(PreTrainedConfig):
    """`marker_ids` holds the ids of <e1>, </e1>, <e2> and </e2>, or None for sentences without entities."""

    format_version: int = FORMAT_VERSION
    marker_ids: list[int] | None = None
    freeze_embeddings: bool = False

    @classmethod
    def from_dict(cls, config_dict: dict[str, Any], **kwargs: Any) -> Any:
        if config_dict.get("format_version", FORMAT_VERSION) != FORMAT_VERSION:
            raise ValueError(
                f"The model is saved in format {config_dict['format_version']!r}, and this release reads "
                f"format {FORMAT_VERSION}. Upgrade hf-textaug."
            )
        if unknown := set(config_dict) - {field.name for field in fields(cls)} - set(_EXTRAS.split()):
            raise ValueError(
                f"config.json holds settings that {cls.__name__} does not have: {sorted(unknown)}. "
                "Remove them, or upgrade hf-textaug."
            )
        return super().from_dict(config_dict, **kwargs)


class WordModelConfig(VersionedConfig):
    """What the models over word vectors share.

    With entities, each word also gets an embedding of `position_dim` for its distance to either entity
    (Zeng et al. 2014; 0 turns that off), and `position_indicators` keeps the markers as words (Zhou et al.
    2016).
    """

    vocab_size: int = 6
    embedding_dim: int = 300
    pad_token_id: int = 0
    position_dim: int = 16
    max_distance: int = 30
    position_indicators: bool = True
    embedding_dropout: float = 0.3
    dropout: float = 0.3


class CnnConfig(WordModelConfig):
    """`lexical_features` shows the classifier the mean vector of each entity; `lexical_context` adds the
    words to its left and right."""

    model_type = "textaug-cnn"

    num_filters: int = 256
    kernel_size: int = 3
    lexical_features: bool = False
    lexical_context: bool = False


class AttBlstmConfig(WordModelConfig):
    """`lexical_features` shows the classifier the mean LSTM state of each entity."""

    model_type = "textaug-att-blstm"

    embedding_dropout: float = 0.4
    hidden_size: int = 128
    lexical_features: bool = False


class DeepCnnConfig(WordModelConfig):
    """The Indic paper gives the kernels and the first two filter counts; the other sizes are ours."""

    model_type = "textaug-deep-cnn"

    embedding_dim: int = 100
    embedding_dropout: float = 0.1
    filters: tuple[int, ...] | list[int] = (756, 756, 256, 256)
    kernel_sizes: tuple[int, ...] | list[int] = (7, 7, 3, 3)
    pool_size: int = 3
    hidden_size: int = 256


class EntityMarkerConfig(VersionedConfig):
    """`encoder` is the config of a transformers encoder, as a dict."""

    model_type = "textaug-entity-marker"

    encoder: dict[str, Any] | None = None
    dropout: float = 0.1
