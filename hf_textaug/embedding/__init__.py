"""Methods that augment word vectors while a model trains."""
