"""What the hooks of an embedding method are given."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor

from ..lexicon import Tagger
from .objectives import Objective


@dataclass(frozen=True)
class Setup:
    """The model that a method is being attached to."""

    table: Tensor  # [ids, width]: its word vectors
    reserved: list[int]  # the ids that never move
    tokenizer: Any  # None unless `attach` was given one
    tagger: Tagger | None  # there if a method `needs_tagger`


@dataclass
class Step:
    """One forward pass in training."""

    ids: Tensor  # [rows, words]
    mask: Tensor  # [rows, words, 1]: 1 on words, and 0 on padding, markers and separators
    plain: Tensor  # [rows, words, width]: the vectors before any method
    table: Tensor  # [ids, width]
    inputs: Mapping[str, Any]  # the model's arguments, by name
    copy: Tensor | None = None  # [rows]: the number of each copy, where copies were appended beforehand
    treated: Tensor | None = None  # [rows]: false on the originals under `append`
    scale: float = 1  # some models, such as Gemma, multiply what they look up in `table` by this
    prepared: Any = None  # what `prepare` returned for the method whose hook is running

    # These are there for `loss` only.
    vectors: Tensor = field(init=False, repr=False)  # after all methods, as the model got them
    logits: Tensor = field(init=False, repr=False)
    labels: Tensor = field(init=False, repr=False)
    objective: Objective = field(init=False, repr=False)
    run_model: Callable[[Tensor], Any] = field(init=False, repr=False)  # again, with this added to `plain`

    backward: Callable[[Tensor], None] | None = field(init=False, default=None)  # see `learn`

    _blend: tuple[Tensor, Tensor] | None = field(init=False, default=None)

    def choose(self, p: float) -> Tensor:
        """[rows, words, 1]: 1 on the words to treat. Each call draws the rows anew, with chance `p`."""
        mask = self.mask
        if self.treated is not None:
            mask = mask * self.treated[:, None, None]
        if p < 1:
            mask = mask * (torch.rand_like(mask[..., :1, :]) < p)
        return mask

    def blend_labels(self, partners: Tensor, shares: Tensor) -> None:
        """Say that each word now holds `shares`, [rows, words], of the row numbered in `partners`, [rows]."""
        self._blend = partners, shares

    def task_loss(self, output: Any) -> Tensor:
        """The loss of one of the model's outputs: its own, unless the labels were blended."""
        if self._blend is None:
            return output["loss"]
        partners, shares = self._blend
        logits = output["logits"].float()
        if logits.dim() == 2:  # one label for the row, of which a short partner reaches only some words
            shares = shares.sum(1) / self.mask.sum((1, 2)).clamp(min=1)
        other = self.labels[partners]
        shares = shares * self.objective.counted(other)
        losses = self.objective.blended_loss(logits, self.labels, other, shares.float())
        return self.objective.mean(losses, self.labels)

    def gradient(self, loss: Tensor) -> Tensor:
        """Of `loss` with respect to `vectors`. The gradients of the weights stay as they are."""
        # It is taken of a loss of about 100, since in fp16 a small gradient would be rounded to nothing.
        factor = (7 - loss.detach().float().clamp(min=1e-6).log2().round()).exp2()
        return torch.autograd.grad(loss * factor, self.vectors, retain_graph=True)[0].float() / factor

    def learn(self, loss: Tensor) -> tuple[Tensor, Tensor]:
        """For `Adversarial`: a multiple of `gradient(loss)`, and what stands for `loss` in the step's loss.

        In `fit` one backward pass gives both that and the weights' gradients, and frees the pass's memory.
        """
        if self.backward is None:
            return self.gradient(loss), loss
        self.vectors.retain_grad()
        self.backward(loss)
        assert self.vectors.grad is not None
        return self.vectors.grad, loss.detach()

    def loss_with(self, offset: Tensor) -> Tensor:
        """Run the model again with `offset` added to `vectors`, and return that pass's task loss."""
        return self.task_loss(self.run_model(self.vectors.detach() - self.plain.detach() + offset))
