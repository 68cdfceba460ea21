"""Running transformers models that others trained: checkpoints, devices, encoders and translators."""
