"""Keras 3 models. They use only `keras.ops`, so they run on any backend."""
