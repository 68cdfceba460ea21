"""The scores as `evaluate` modules, which need no network."""

from typing import Any

import datasets
import evaluate

from ...errors import unknown
from ...schema.targets import Classes, MultiLabel, Number, Tags, Target

_LABEL = datasets.Value("string")
# Of two targets with a metric of one name, the later one has it here.
_VALUES: dict[type[Target], Any] = {
    MultiLabel: datasets.List(_LABEL),
    Tags: datasets.List(_LABEL),
    Number: datasets.Value("float64"),
    Classes: _LABEL,
}
_METRICS = {
    name: (score, value) for target, value in _VALUES.items() for name, score in target.metrics.items()
}


class LabelMetric(evaluate.Metric):
    """Compares label names or numbers. Its `config_name` is the name of the score."""

    def _info(self) -> evaluate.MetricInfo:
        score, value = _METRICS[self.config_name]
        return evaluate.MetricInfo(
            description=score.__doc__ or self.config_name,
            citation="",
            features=datasets.Features(predictions=value, references=value),
        )

    def _compute(self, *, predictions: Any = None, references: Any = None, **kwargs: Any) -> dict[str, Any]:
        scores = _METRICS[self.config_name][0](predictions, references, **kwargs)
        return {scores.metric: scores.score, "accuracy": scores.accuracy, "per_class": scores.per_class}


def load_metric(name: str) -> LabelMetric:
    """A metric as an `evaluate` module.

    Args:
        name: semeval_f1, kbp37_f1, macro_f1, accuracy, micro_f1, entity_f1, token_accuracy, pearson, spearman
            or r2.

    Example:
        >>> ta.models.load_metric("accuracy").compute(predictions=["a", "b"], references=["a", "a"])["accuracy"]
        0.5
    """
    if name not in _METRICS:
        raise unknown("metric", name, _METRICS)
    return LabelMetric(config_name=name, keep_in_memory=True)
