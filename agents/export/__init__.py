"""Trained bots as ONNX graphs that take a view. Their observation is traced from the game's own kernels."""
