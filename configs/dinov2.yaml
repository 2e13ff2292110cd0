# DINOv2-small for the picture, with maps fine enough for a heat map.
features:
  backbone: facebook/dinov2-small
  size: 224
