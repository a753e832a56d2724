"""Text to vectors: checkpoints, the ONNX graph, alignment and the caches."""
