"""`online`: rows for a stock Trainer, edited anew in each epoch and, given a tokenizer, ready for its model."""

from collections.abc import Mapping
from typing import Any

from ..augmenters import Augmenter, Compose
from ..data.frames import as_dataset
from ..data.online import Online, Transform
from ..errors import TextAugError
from ..policy import MethodParser, ModelKind
from ..schema import Schema
from ..schema.sources import in_arrow


def online(
    data: Any,
    augmenter: Augmenter | str,
    transform: Transform | None = None,
    *,
    tokenizer: Any = None,
    label2id: Mapping[Any, int] | None = None,
    max_length: int | None = None,
    lang: str | None = None,
    **roles: Any,
) -> Online:
    """A training set whose rows are edited anew in each epoch, and in the same way whenever it is replayed.

    Trainer and accelerate's loaders need nothing more, also with workers, under DDP and on resuming. In a loop
    over a plain `DataLoader`, call `set_epoch` on the result before each epoch.

    Args:
        data: The training rows, before tokenising, as a Dataset or a DataFrame.
        augmenter: What edits them: an augmenter, "auto", or other names joined by "+". It is fitted on `data`.
        transform: Takes a batch of edited rows and returns columns to add, as in `map(batched=True)`. The
            default is a transform set by `with_transform`.
        tokenizer: With it, each row is a model's inputs and `labels`, and tags lie on their words' first pieces.
            The result then has `id2label` for the model, and `encode(rows)` for other splits.
        label2id: The model's numbers for the labels. By default those of a `ClassLabel`, or else in sorted order.
        max_length: The most tokens in a row; by default the tokenizer's limit, up to 512.
        lang: The text's language code, for a method that is named.
        **roles: Which column is which, as in `Augmenter.on`.

    Example:
        >>> from datasets import Dataset
        >>> data = Dataset.from_dict({"text": ["the old ferry left the harbour well before dawn"]})
        >>> rows = ta.online(data, ta.RandomSwap(rate=0.5))
        >>> first = rows[0]["text"]
        >>> rows.set_epoch(1)
        >>> rows[0]["text"] == first
        False
        >>> rows.set_epoch(0)
        >>> rows[0]["text"] == first
        True
    """
    data = as_dataset(data)
    if hasattr(transform, "pad"):
        raise TextAugError("That is a tokenizer, not a transform. Pass it as tokenizer=.")
    if transform is not None and not callable(transform):
        raise TextAugError(f"transform must be a function of a batch, not this {type(transform).__name__}.")
    transform = transform or data.format["format_kwargs"].get("transform")
    if transform and tokenizer is not None:
        raise TextAugError("Both a transform and a tokenizer would encode the rows. Give one of them.")
    if "input_ids" in data.column_names and transform is None:
        raise TextAugError(
            "The rows already hold input_ids, so the model would never see the edits. Pass the rows before "
            "tokenising, with tokenizer= or transform=."
        )
    data = in_arrow(data)
    parser = MethodParser(
        data,
        lambda: Schema.infer(data, **roles),
        roles,
        {"lang": lang},
        no_embeddings="which attach(model, ...) adds",
        model=_kind_of(tokenizer),
    )
    fitted = (parser.parse(augmenter).text or Compose([]).on(**roles)).fitted(data)
    if tokenizer is None:
        return Online(data, fitted, transform)
    from .tokenized import Tokenized

    return Tokenized(data, fitted, tokenizer, label2id, max_length)


def _kind_of(tokenizer: Any) -> ModelKind:
    """Rough edits help a model over whole words. Any other gets the readable ones."""
    if tokenizer is None:
        return ModelKind.NONE
    from ..models.inputs.encoding import is_word_level

    return ModelKind.NETWORK if is_word_level(tokenizer) else ModelKind.NONE
