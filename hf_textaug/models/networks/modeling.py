"""The papers' classifiers over word vectors. They find the entities by the markers among the input ids."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedModel
from transformers.modeling_outputs import SequenceClassifierOutput, TokenClassifierOutput

from .configuration import AttBlstmConfig, CnnConfig, DeepCnnConfig
from .layers import (
    Blstm,
    Convolution,
    Dropout,
    SentenceEmbedding,
    Sentences,
    logits_and_loss,
    max_over_words,
    take,
)


def unmap(model: nn.Module) -> None:
    """Copy the weights out of the file that they were mapped from."""
    for weights in model.parameters():
        weights.data = weights.data.clone()


class VersionedModel(PreTrainedModel):
    """A model that loads exactly as it was saved: the same logits, and frozen embeddings still frozen."""

    accepts_loss_kwargs = False  # the loss is a mean, which Trainer must scale when it accumulates gradients

    @classmethod
    def from_pretrained(cls, *args: Any, **kwargs: Any) -> Any:
        loaded = super().from_pretrained(*args, **kwargs)
        model = loaded[0] if isinstance(loaded, tuple) else loaded
        unmap(model)  # mapped weights are not aligned, and a CPU then rounds its sums differently
        model._freeze()
        return loaded

    def _freeze(self) -> None:
        self.get_input_embeddings().requires_grad_(not self.config.freeze_embeddings)


class WordModel(VersionedModel):
    """`vectors`, one row for each word of the tokenizer, become the embedding table."""

    output_class: Any = SequenceClassifierOutput

    def __init__(self, config: Any, vectors: Tensor | None = None) -> None:
        super().__init__(config)
        self.embedding = SentenceEmbedding(config, vectors)
        self.dropout = Dropout(config.dropout)
        width = self.add_layers(config)
        self.classifier = nn.Linear(4 * width if config.pairs else width, config.num_labels)
        self.post_init()
        self._freeze()

    def add_layers(self, config: Any) -> int:
        """Make the layers between embedding and classifier, and return the width of their output."""
        raise NotImplementedError

    def encode(self, sentences: Sentences) -> Tensor:
        raise NotImplementedError

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        labels: Tensor | None = None,
        token_type_ids: Tensor | None = None,
        **unused: Any,
    ) -> Any:
        features = self.encode(self.embedding(input_ids, attention_mask, token_type_ids))
        if self.config.pairs:  # as in InferSent (Conneau et al. 2017)
            first, second = features.chunk(2)
            features = torch.cat([first, second, (first - second).abs(), first * second], 1)
        logits, loss = logits_and_loss(self.classifier(self.dropout(features)), labels, self.config)
        return self.output_class(loss=loss, logits=logits)

    def get_input_embeddings(self) -> nn.Embedding:
        return self.embedding.words

    def set_input_embeddings(self, value: Any) -> None:
        self.embedding.words = value

    def _init_weights(self, module: nn.Module) -> None:
        if module is self.embedding.words:
            if not self.embedding.pretrained:
                self._init_words(self.embedding.words.weight)
        elif isinstance(module, nn.Embedding):  # positions, about as large as the elements of a word vector
            nn.init.normal_(module.weight, std=0.3)
        elif isinstance(module, nn.Linear | nn.LSTM):
            module.reset_parameters()

    def _init_words(self, table: Tensor) -> None:
        nn.init.normal_(table, std=0.1)


class CnnForSequenceClassification(WordModel):
    """Zeng et al. (2014): one convolution over words and positions, max-pooling, and lexical features.

    Args:
        config: Its settings.
        vectors: The embedding table, from `embedding_table`. Without it, one is learnt.

    Example:
        >>> tokenizer = ta.models.word_tokenizer(["a good film"])
        >>> config = ta.models.CnnConfig(vocab_size=len(tokenizer), num_labels=2)
        >>> model = ta.models.CnnForSequenceClassification(config)
        >>> model(**tokenizer("a good film", return_tensors="pt")).logits.shape
        torch.Size([1, 2])
    """

    config_class = CnnConfig

    def add_layers(self, config: CnnConfig) -> int:
        # Words and positions are convolved apart and summed, so that frozen words cost no gradient.
        self.word_filters = Convolution(config.embedding_dim, config.num_filters, config.kernel_size)
        if size := self.embedding.position_size:
            self.position_filters = Convolution(size, config.num_filters, config.kernel_size, bias=False)
        lexical = [0] if config.lexical_features else []
        if config.lexical_context:
            lexical += [-1, 1]
        step = 1 + config.position_indicators  # a marker stands between an entity and the next word
        self.lexical_distances = [distance * step for distance in lexical] if config.marker_ids else []
        return config.num_filters + 2 * config.embedding_dim * len(self.lexical_distances)

    def encode(self, sentences: Sentences) -> Tensor:
        windows = self.word_filters(sentences.words, before_max=True)
        if sentences.positions is not None:
            windows = windows + self.position_filters(sentences.positions)
        lexical = [sentences.mean_at(distance, sentences.words) for distance in self.lexical_distances]
        return torch.cat([max_over_words(windows, sentences.mask), *lexical], 1)

    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, Convolution):  # the two halves start as one convolution would
            bound = self.word_filters.in_features**-0.5
            for weights in module.parameters():
                nn.init.uniform_(weights, -bound, bound)
        else:
            super()._init_weights(module)


class AttBlstmForSequenceClassification(WordModel):
    """Zhou et al. (2016): a bidirectional LSTM whose states are pooled by attention.

    Args:
        config: Its settings.
        vectors: The embedding table, from `embedding_table`. Without it, one is learnt.

    Example:
        >>> tokenizer = ta.models.word_tokenizer(["a good film"])
        >>> config = ta.models.AttBlstmConfig(vocab_size=len(tokenizer), num_labels=2)
        >>> model = ta.models.AttBlstmForSequenceClassification(config)
        >>> model(**tokenizer("a good film", return_tensors="pt")).logits.shape
        torch.Size([1, 2])
    """

    config_class = AttBlstmConfig

    def add_layers(self, config: AttBlstmConfig) -> int:
        self.blstm = Blstm(config.embedding_dim + self.embedding.position_size, config.hidden_size)
        self.attention = nn.Linear(config.hidden_size, 1, bias=False)
        self.lexical = bool(config.lexical_features and config.marker_ids)
        return config.hidden_size * (3 if self.lexical else 1)

    def encode(self, sentences: Sentences) -> Tensor:
        mask = sentences.mask
        states = self.blstm(sentences.features, mask)
        weights = self.attention(states.tanh()).squeeze(2).masked_fill(~mask, -1e4).softmax(1) * mask
        pooled = weights[:, None].to(states.dtype).bmm(states).squeeze(1).tanh()
        return torch.cat([pooled, sentences.mean_at(0, states)], 1) if self.lexical else pooled


class AttBlstmForTokenClassification(WordModel):
    """The same LSTM, with a tag for each of its states.

    Args:
        config: Its settings.
        vectors: The embedding table, from `embedding_table`. Without it, one is learnt.

    Example:
        >>> tokenizer = ta.models.word_tokenizer(["a good film"])
        >>> config = ta.models.AttBlstmConfig(vocab_size=len(tokenizer), num_labels=2)
        >>> model = ta.models.AttBlstmForTokenClassification(config)
        >>> model(**tokenizer("a good film", return_tensors="pt")).logits.shape
        torch.Size([1, 3, 2])
    """

    config_class = AttBlstmConfig
    output_class = TokenClassifierOutput

    def add_layers(self, config: AttBlstmConfig) -> int:
        self.blstm = Blstm(config.embedding_dim + self.embedding.position_size, config.hidden_size)
        return config.hidden_size

    def encode(self, sentences: Sentences) -> Tensor:
        states = self.blstm(sentences.features, sentences.mask)
        return states if sentences.order is None else take(states, sentences.order.argsort(1))


class DeepCnnForSequenceClassification(WordModel):
    """The Indic paper's network: four convolutions, max-pooled after the first two, and two dense layers.

    Args:
        config: Its settings.
        vectors: The embedding table, from `embedding_table`. Without it, one is learnt.

    Example:
        >>> tokenizer = ta.models.word_tokenizer(["a good film"])
        >>> config = ta.models.DeepCnnConfig(vocab_size=len(tokenizer), num_labels=2)
        >>> model = ta.models.DeepCnnForSequenceClassification(config)
        >>> model(**tokenizer("a good film", return_tensors="pt")).logits.shape
        torch.Size([1, 2])
    """

    config_class = DeepCnnConfig

    def add_layers(self, config: DeepCnnConfig) -> int:
        widths = [config.embedding_dim + self.embedding.position_size, *config.filters]
        self.convolutions = nn.ModuleList(map(Convolution, widths, config.filters, config.kernel_sizes))
        self.dense = nn.Linear(widths[-1], config.hidden_size)
        return config.hidden_size

    def encode(self, sentences: Sentences) -> Tensor:
        values, mask, size = sentences.features, sentences.mask, self.config.pool_size
        for depth, convolution in enumerate(self.convolutions):
            values = convolution(values).relu() * mask[..., None]
            if depth < 2:  # a last, partial window counts, so that short sentences keep a word
                values = functional.max_pool1d(values.transpose(1, 2), size, ceil_mode=True).transpose(1, 2)
                mask = mask[:, ::size]
        return self.dense(max_over_words(values, mask)).relu()

    def _init_weights(self, module: nn.Module) -> None:
        """As in Keras, which the paper used. Under torch's defaults the signal fades in six layers."""
        if isinstance(module, nn.Linear):
            fans = module.in_features + module.out_features * getattr(module, "kernel_size", 1)
            nn.init.uniform_(module.weight, -((6 / fans) ** 0.5), (6 / fans) ** 0.5)
            nn.init.zeros_(module.bias)
        else:
            super()._init_weights(module)

    def _init_words(self, table: Tensor) -> None:
        nn.init.uniform_(table, -0.05, 0.05)
