"""The scores as `evaluate` modules, which need no network."""

from typing import Any

import datasets
import evaluate

from ...errors import unknown
from ...schema.targets.scores import METRICS, TAG_METRICS


class LabelMetric(evaluate.Metric):
    """Compares label names. Its `config_name` is the name of the score."""

    def _info(self) -> evaluate.MetricInfo:
        label = datasets.Value("string")
        column = datasets.List(label) if self.config_name in TAG_METRICS else label
        return evaluate.MetricInfo(
            description=METRICS[self.config_name].__doc__ or self.config_name,
            citation="",
            features=datasets.Features(predictions=column, references=column),
        )

    def _compute(self, *, predictions: Any = None, references: Any = None, **kwargs: Any) -> dict[str, Any]:
        scores = METRICS[self.config_name](predictions, references, **kwargs)
        return {scores.metric: scores.score, "accuracy": scores.accuracy, "per_class": scores.per_class}


def load_metric(name: str) -> LabelMetric:
    """semeval_f1, kbp37_f1, macro_f1, accuracy, entity_f1 or token_accuracy."""
    if name not in METRICS:
        raise unknown("metric", name, METRICS)
    return LabelMetric(config_name=name, keep_in_memory=True)
