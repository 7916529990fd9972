# `orbit_cnn` on CIFAR-10 alone, trained for longer than the cpu profile gives any model.

seeds: [3]

extraction: {angle_images: 2000, points: 200}

datasets:
  cifar10_upright:
    training: {steps: 6000, batch_size: 128, muon_weight_decay: 0.05}
    extraction: {train_images: 2000}
    evaluation: {umap_models: []}

runs:
  cifar10_upright: [orbit_cnn]

# The best of the search `cifar10-orbit`, with the six layers that won at its shorter length.
overrides:
  cifar10_upright:
    orbit_cnn:
      {channels: [64, 64, 128, 128, 256, 256], strides: [2, 1, 2, 1, 2, 1], coset_size: 2, mirror: true, shift: 2}
