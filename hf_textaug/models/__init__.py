"""Classifiers, their training and their scores. Importing this registers them with the Auto classes."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

import transformers

from .card import without_paths
from .classifier import Classifier
from .inputs.collator import DataCollatorForRelations
from .inputs.examples import Examples
from .inputs.pairs import relation_pairs
from .inputs.vocabulary import embedding_table, word_tokenizer
from .networks.configuration import AttBlstmConfig, CnnConfig, DeepCnnConfig, EntityMarkerConfig
from .networks.entity_marker import EntityMarkerForSequenceClassification
from .networks.modeling import (
    AttBlstmForSequenceClassification,
    AttBlstmForTokenClassification,
    CnnForSequenceClassification,
    DeepCnnForSequenceClassification,
)
from .pipeline import RelationClassificationPipeline
from .training.processes import is_main_process
from .training.settings import Settings

if TYPE_CHECKING:
    from ..data.splits import split_dev
    from .estimator import AugmentedClassifier
    from .evaluation.metrics import load_metric
    from .svm import ClsSvmClassifier
    from .training.building import build
    from .training.run import fit

# These import scikit-learn, SciPy or `evaluate`, of which prediction needs none.
_ON_FIRST_USE = {
    "AugmentedClassifier": ".estimator",
    "ClsSvmClassifier": ".svm",
    "build": ".training.building",
    "fit": ".training.run",
    "load_metric": ".evaluation.metrics",
    "split_dev": "..data.splits",
}

__all__ = [
    "AttBlstmConfig",
    "AttBlstmForSequenceClassification",
    "AttBlstmForTokenClassification",
    "AugmentedClassifier",
    "Classifier",
    "ClsSvmClassifier",
    "CnnConfig",
    "CnnForSequenceClassification",
    "DataCollatorForRelations",
    "DeepCnnConfig",
    "DeepCnnForSequenceClassification",
    "EntityMarkerConfig",
    "EntityMarkerForSequenceClassification",
    "Examples",
    "RelationClassificationPipeline",
    "Settings",
    "build",
    "embedding_table",
    "fit",
    "is_main_process",
    "load_metric",
    "relation_pairs",
    "split_dev",
    "without_paths",
    "word_tokenizer",
]


def __getattr__(name: str) -> Any:
    if name not in _ON_FIRST_USE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_ON_FIRST_USE[name], __name__), name)


def _register(model: Any, auto_class: str) -> None:
    config = model.config_class
    transformers.AutoConfig.register(config.model_type, config, exist_ok=True)
    getattr(transformers, auto_class).register(config, model, exist_ok=True)
    # With these, saving copies the model's code too, for users of `trust_remote_code`.
    config.register_for_auto_class()
    model.register_for_auto_class(auto_class)


_register(CnnForSequenceClassification, "AutoModelForSequenceClassification")
_register(AttBlstmForSequenceClassification, "AutoModelForSequenceClassification")
_register(AttBlstmForTokenClassification, "AutoModelForTokenClassification")
_register(DeepCnnForSequenceClassification, "AutoModelForSequenceClassification")
_register(EntityMarkerForSequenceClassification, "AutoModelForSequenceClassification")
transformers.pipelines.PIPELINE_REGISTRY.register_pipeline(
    "relation-classification",
    RelationClassificationPipeline,
    pt_model=transformers.AutoModelForSequenceClassification,
    type="text",
)
