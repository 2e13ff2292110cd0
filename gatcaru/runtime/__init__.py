"""Pretrained networks on a CPU: converted once to eight bits, and run by ONNX Runtime."""
