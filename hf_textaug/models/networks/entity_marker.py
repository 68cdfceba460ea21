"""A relation classifier on any transformers encoder."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AddedToken, AutoConfig, AutoModel, PreTrainedModel
from transformers.modeling_outputs import SequenceClassifierOutput

from .configuration import EntityMarkerConfig
from .layers import MARKERS, find_markers, logits_and_loss
from .modeling import VersionedModel, unmap

_PROMPT_ENTITY = 16  # the most tokens of an entity that the prompt repeats
PROMPT_TOKENS = 2 * _PROMPT_ENTITY + 2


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
        states = 3 if config.prompt_ids else 2 if config.marker_ids else 1
        self.classifier = nn.Linear(states * encoder.config.hidden_size, config.num_labels)
        self.post_init()
        self._freeze()

    @classmethod
    def from_encoder(
        cls, name: str, tokenizer: Any, revision: str = "main", layers: int | None = None, **settings: Any
    ) -> "EntityMarkerForSequenceClassification":
        """A new head on a pretrained encoder.

        Args:
            name: The encoder's Hub name or folder.
            tokenizer: The encoder's own. The markers are added to it.
            revision: The encoder's commit on the Hub.
            layers: How many of its layers to keep; by default all.
            **settings: Those of `EntityMarkerConfig`, such as `num_labels`.
        """
        cut: dict[str, Any] = {"num_hidden_layers": layers} if layers else {}
        encoder = AutoModel.from_pretrained(
            name, revision=revision, trust_remote_code=False, dtype="float32", **cut
        )
        prompted = bool(settings.get("prompt_ids"))
        tokenizer.add_tokens(
            [AddedToken(marker, lstrip=True, normalized=False) for marker in MARKERS]
            if prompted
            else list(MARKERS)
        )
        marker_ids = tokenizer.convert_tokens_to_ids(list(MARKERS))
        if len(tokenizer) > encoder.get_input_embeddings().num_embeddings:
            encoder.resize_token_embeddings(len(tokenizer), mean_resizing=False)
            unmap(encoder)  # or the old table would stay in memory with the file
        if prompted:  # marks that the encoder knows, since the table may stay frozen
            table = encoder.get_input_embeddings().weight.data
            table[marker_ids] = table[
                [tokenizer(f" {mark}", add_special_tokens=False)["input_ids"][-1] for mark in "@@##"]
            ]
        described = encoder.config.to_dict()
        described.pop("_name_or_path", None)  # it may be a local path
        return cls(EntityMarkerConfig(encoder=described, **{"marker_ids": marker_ids, **settings}), encoder)

    def get_input_embeddings(self) -> nn.Module:
        return self.encoder.get_input_embeddings()

    def features(
        self, input_ids: Tensor, attention_mask: Tensor | None = None, token_type_ids: Tensor | None = None
    ) -> Tensor:
        """What the head reads."""
        config = self.config
        mask = torch.ones_like(input_ids) if attention_mask is None else attention_mask
        if config.prompt_ids:
            input_ids, mask, blanks = self._with_prompt(input_ids, mask)
        states = self._states(input_ids, mask, None if config.prompt_ids else token_type_ids)
        weights, places = mask[:, None], torch.arange(input_ids.shape[1], device=input_ids.device)
        if config.marker_ids:
            markers = self._markers(input_ids)
            weights = (markers[:, 0::2, None] <= places) & (places <= markers[:, 1::2, None])
        if config.prompt_ids:
            weights = torch.cat([weights, places == blanks[:, None, None]], 1)
        pooled = (weights / weights.sum(2, keepdim=True)).to(states.dtype).bmm(states).flatten(1)
        return functional.normalize(pooled.float(), dim=1) if config.normalize else pooled

    def _states(self, input_ids: Tensor, mask: Tensor, token_type_ids: Tensor | None) -> Tensor:
        typed = token_type_ids is not None and getattr(self.encoder.config, "type_vocab_size", 0) > 1
        types = {"token_type_ids": token_type_ids} if typed else {}
        return self.encoder(input_ids=input_ids, attention_mask=mask, **types).last_hidden_state

    def _voted(
        self, input_ids: Tensor, mask: Tensor, labels: Tensor | None, decisive: Tensor | None
    ) -> SequenceClassifierOutput:
        """Where it is known which tokens are `decisive`, only their votes for the label count as right."""
        votes = self.classifier(self.dropout(self._states(input_ids, mask, None))).float()

        def tally(voters: Tensor) -> Tensor:
            return votes.masked_fill(voters[..., None] == 0, -torch.inf).logsumexp(1)

        logits, loss = tally(mask), None
        if labels is not None:
            counted = logits if decisive is None else tally(decisive)
            loss = functional.nll_loss(counted - logits.logsumexp(1, keepdim=True), labels.flatten())
        return SequenceClassifierOutput(loss=loss, logits=logits)

    def _markers(self, input_ids: Tensor) -> Tensor:
        return find_markers(input_ids[:, None] == input_ids.new_tensor(self.config.marker_ids)[:, None])

    def _with_prompt(self, input_ids: Tensor, mask: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Each row followed by "first [MASK] second", which asks what a masked model was trained to answer."""
        blank, separator = input_ids.new_tensor(self.config.prompt_ids).split(1)
        rows, blanks = [], []
        for ids, shown, (a, b, c, d) in zip(
            input_ids, mask.bool(), self._markers(input_ids).tolist(), strict=True
        ):
            first, second = ids[a + 1 : b][:_PROMPT_ENTITY], ids[c + 1 : d][:_PROMPT_ENTITY]
            # Where one entity lies within the other, its markers must not come again.
            first, second = (
                part[~torch.isin(part, ids.new_tensor(self.config.marker_ids))] for part in (first, second)
            )
            rows.append(torch.cat([ids[shown], first, blank, second, separator]))
            blanks.append(len(rows[-1]) - len(second) - 2)
        padded = nn.utils.rnn.pad_sequence(rows, True, self.encoder.config.pad_token_id or 0)
        lengths = input_ids.new_tensor(list(map(len, rows)))
        shown = torch.arange(padded.shape[1], device=padded.device) < lengths[:, None]
        return padded, shown.long(), input_ids.new_tensor(blanks)

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        labels: Tensor | None = None,
        token_type_ids: Tensor | None = None,
        decisive: Tensor | None = None,
        **unused: Any,
    ) -> SequenceClassifierOutput:
        if self.config.votes:
            mask = torch.ones_like(input_ids) if attention_mask is None else attention_mask
            return self._voted(input_ids, mask, labels, decisive)
        features = self.features(input_ids, attention_mask, token_type_ids)
        logits, loss = logits_and_loss(self.classifier(self.dropout(features)), labels, self.config)
        return SequenceClassifierOutput(loss=loss, logits=logits)
