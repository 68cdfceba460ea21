"""A relation classifier on any transformers encoder."""

from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel, PreTrainedModel
from transformers.modeling_outputs import SequenceClassifierOutput

from .configuration import EntityMarkerConfig
from .layers import MARKERS, find_markers, logits_and_loss
from .modeling import VersionedModel


class EntityMarkerForSequenceClassification(VersionedModel):
    """Classifies the mean state of each entity with its markers, or of a sentence without entities.

    Args:
        config: Its settings.
        encoder: A pretrained one. Without it, one with random weights is made from the config.

    Example:
        >>> from transformers import AutoTokenizer
        >>> name = "sentence-transformers/all-MiniLM-L6-v2"
        >>> tokenizer = AutoTokenizer.from_pretrained(name)
        >>> model = ta.models.EntityMarkerForSequenceClassification.from_encoder(name, tokenizer, num_labels=3)
        >>> model(**tokenizer("<e1>Lund</e1> hosts <e2>MAX IV</e2>", return_tensors="pt")).logits.shape
        torch.Size([1, 3])
    """

    config_class = EntityMarkerConfig
    supports_gradient_checkpointing = True

    def __init__(self, config: Any, encoder: PreTrainedModel | None = None) -> None:
        super().__init__(config)
        if encoder is None:
            if not config.encoder:
                raise ValueError("The config names no encoder. Start a new model with `from_encoder(name)`.")
            encoder = AutoModel.from_config(AutoConfig.for_model(**config.encoder), trust_remote_code=False)
        if getattr(encoder, "pooler", None) is not None:
            encoder.pooler = None  # DDP stops at weights that get no gradient
        self.encoder = encoder
        self.dropout = nn.Dropout(config.dropout)
        self.classifier = nn.Linear(
            encoder.config.hidden_size * (2 if config.marker_ids else 1), config.num_labels
        )
        self.post_init()
        self._freeze()

    @classmethod
    def from_encoder(
        cls, name: str, tokenizer: Any, revision: str = "main", **settings: Any
    ) -> "EntityMarkerForSequenceClassification":
        """A new head on a pretrained encoder.

        Args:
            name: The encoder's Hub name or folder.
            tokenizer: The encoder's own. The markers are added to it.
            revision: The encoder's commit on the Hub.
            **settings: Those of `EntityMarkerConfig`, such as `num_labels`.
        """
        encoder = AutoModel.from_pretrained(
            name, revision=revision, trust_remote_code=False, use_safetensors=True, dtype="float32"
        )
        tokenizer.add_tokens(list(MARKERS))
        marker_ids = tokenizer.convert_tokens_to_ids(list(MARKERS))
        if len(tokenizer) > encoder.get_input_embeddings().num_embeddings:
            encoder.resize_token_embeddings(len(tokenizer), mean_resizing=False)
        described = encoder.config.to_dict()
        described.pop("_name_or_path", None)  # it may be a local path
        return cls(EntityMarkerConfig(encoder=described, **{"marker_ids": marker_ids, **settings}), encoder)

    def get_input_embeddings(self) -> nn.Module:
        return self.encoder.get_input_embeddings()

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        labels: Tensor | None = None,
        token_type_ids: Tensor | None = None,
        **unused: Any,
    ) -> SequenceClassifierOutput:
        mask = torch.ones_like(input_ids) if attention_mask is None else attention_mask
        typed = token_type_ids is not None and getattr(self.encoder.config, "type_vocab_size", 0) > 1
        types = {"token_type_ids": token_type_ids} if typed else {}
        states = self.encoder(input_ids=input_ids, attention_mask=mask, **types).last_hidden_state
        weights = mask[:, None]
        if self.config.marker_ids:
            markers = find_markers(
                input_ids[:, None] == input_ids.new_tensor(self.config.marker_ids)[:, None]
            )
            places = torch.arange(input_ids.shape[1], device=input_ids.device)
            weights = (markers[:, 0::2, None] <= places) & (places <= markers[:, 1::2, None])
        pooled = (weights / weights.sum(2, keepdim=True)).to(states.dtype).bmm(states).flatten(1)
        logits, loss = logits_and_loss(self.classifier(self.dropout(pooled)), labels, self.config)
        return SequenceClassifierOutput(loss=loss, logits=logits)
