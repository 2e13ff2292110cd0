# DINOv2-small for the picture, with more dropout for its richer features.
features:
  backbone: facebook/dinov2-small
  size: 224
model:
  dropout: 0.7
train:
  lr: 0.0005
