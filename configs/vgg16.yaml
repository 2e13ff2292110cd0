# The default: ImageNet's frozen VGG16 for the picture, and the shipped trunk for the sound.
features:
  backbone: timm/vgg16.tv_in1k
