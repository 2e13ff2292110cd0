# The paper's encoders, trained from nothing with the rest: VGGreNet on pixels and on log-mel
# patches. It needs far more videos than TVSum has. The paper's width is 64.
features:
  backbone: pixels
  size: 96
  sound: logmel
model:
  vggrenet_width: 8
