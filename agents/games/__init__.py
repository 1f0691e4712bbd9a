"""Each game's own bots, and its ONNX encoding."""
