# The recipe of `--model accurate`: VGG16 and SigLIP 2 on the same frames. Each step is also
# compared with the phrases below and, if the video has one, with its title.
features:
  siglip: true
  phrases:
    - a title card
    - closing credits with a logo
    - a black screen
    - an empty scene
    - a blurry, shaky picture
    - a person talking to the camera
    - a news presenter in a studio
    - hands doing something
    - a close-up of an object
    - an exciting moment of action
    - a crowd of people
    - an animal
# SigLIP 2 says much about which words a scene calls for, so it steers the decoder more.
words:
  guidance: 8
  guide_once: true
