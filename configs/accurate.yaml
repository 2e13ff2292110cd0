# The most accurate recipe from raw videos: DINOv2-small, with more dropout for its richer features.
features:
  backbone: facebook/dinov2-small
  size: 224
  grid: 4
model:
  dropout: 0.7
train:
  lr: 0.0005
