"""Trained bots as ONNX graphs that take a view. Each game has a module that encodes its observation."""
