# Written by `rotinv profile`. Edit it freely: docs/parameters.md explains every key.

profile: quick

local_data: src/rotinv/data/mnist_sample

seeds: [0]

hardware:
  device: auto
  precision: auto
  threads: 1
  processes: 1
  checkpoint_seconds: 30

training:
  steps: 2700
  epochs: null
  batch_size: 96
  optimizer: muon
  learning_rate: 0.002
  adam_beta2: 0.99
  muon_learning_rate: 0.01
  muon_momentum: 0.9
  muon_weight_decay: 0.3
  warmup: 0.02
  decay: 0.6
  keep: last
  validations: 10
  validation_images: 128

extraction:
  split: test
  train_images: null
  scored_images: null
  angle_images: null
  batch_size: 64
  points: 1000
  seed: 0
  metric_codes: 256

evaluation:
  kmeans_restarts: 20
  gmm_restarts: 10
  svm_c: 1.0
  trees: 100
  umap_neighbours: 15
  seed: 0

models:
  ae:
    kind: autoencoder
  vae:
    kind: autoencoder
    variational: true
    beta: 1.0
  beta_vae:
    kind: autoencoder
    variational: true
    beta: 4.0
  crvae:
    kind: autoencoder
    variational: true
    beta: 1.0
    consistency_weight: 1.0
  fmvae:
    kind: autoencoder
    variational: true
    beta: 1.0
    isometry_weight: 0.25
  qae:
    kind: autoencoder
    quotient: true
  qvae:
    kind: autoencoder
    variational: true
    beta: 1.0
    quotient: true
  iqvae:
    kind: autoencoder
    variational: true
    beta: 1.0
    quotient: true
    isometry_weight: 0.25
  iqvae_exact:
    kind: autoencoder
    variational: true
    beta: 1.0
    quotient: true
    isometry_weight: 0.25
    jacobian: exact
  iqvae_max:
    kind: autoencoder
    variational: true
    beta: 1.0
    quotient: true
    isometry_weight: 0.25
    pooling: max
  swn_gcn:
    kind: swn_gcn
    head: cosine
    layers: [16, 16, 16, 16, 16, 16, 16, 32]
    cosine_scale: 16.0
    training:
      learning_rate: 0.03
      muon_learning_rate: 0.06
  tigranet:
    kind: tigranet
    width: 0.5
    batch_norm: true
    training:
      learning_rate: 0.01
      muon_learning_rate: 0.02
  e2cnn:
    kind: e2cnn
    aligned: false
    width: 0.0833
    training:
      learning_rate: 0.03
      muon_learning_rate: 0.06
  e2cnn_aligned:
    kind: e2cnn
    aligned: true
    width: 0.0833
    training:
      learning_rate: 0.03
      muon_learning_rate: 0.06
  cnn:
    kind: cnn
    width: 0.25
    training:
      learning_rate: 0.01
      muon_learning_rate: 0.02
  cnn_aug:
    kind: cnn
    augment: true
    width: 0.25
    training:
      learning_rate: 0.01
      muon_learning_rate: 0.02
  orbit_cnn:
    kind: cnn
    orbit: true
    rotations: 16
    coset_size: 4
    pooling: mean
    width: 0.25
    training:
      learning_rate: 0.01
      muon_learning_rate: 0.02
  swn_small:
    kind: swn_gcn
    head: cosine
    size_factor: 0.3
    batch_norm: true
    layers: [16, 16, 16, 32]
    cosine_scale: 16.0
    training:
      learning_rate: 0.01
      muon_learning_rate: 0.02
      steps: 150
  swn_medium:
    kind: swn_gcn
    head: cosine
    size_factor: 1.0
    batch_norm: true
    layers: [16, 16, 16, 32]
    cosine_scale: 16.0
    training:
      learning_rate: 0.01
      muon_learning_rate: 0.02
      steps: 150
  swn_large:
    kind: swn_gcn
    head: cosine
    size_factor: 1.5
    batch_norm: true
    layers: [16, 16, 16, 32]
    cosine_scale: 16.0
    training:
      learning_rate: 0.01
      muon_learning_rate: 0.02
      steps: 150
  swn_small_no_bn:
    kind: swn_gcn
    head: cosine
    size_factor: 0.3
    batch_norm: false
    layers: [16, 16, 16, 32]
    cosine_scale: 16.0
    training:
      learning_rate: 0.01
      muon_learning_rate: 0.02
      steps: 150
  swn_medium_no_bn:
    kind: swn_gcn
    head: cosine
    size_factor: 1.0
    batch_norm: false
    layers: [16, 16, 16, 32]
    cosine_scale: 16.0
    training:
      learning_rate: 0.01
      muon_learning_rate: 0.02
      steps: 150
  swn_large_no_bn:
    kind: swn_gcn
    head: cosine
    size_factor: 1.5
    batch_norm: false
    layers: [16, 16, 16, 32]
    cosine_scale: 16.0
    training:
      learning_rate: 0.01
      muon_learning_rate: 0.02
      steps: 150
  pca:
    kind: pca
    seeds: [0]
  polar_fourier:
    kind: polar_fourier
    seeds: [0]
  dinov2:
    kind: dinov2
    seeds: [0]

datasets:
  mnist360:
    data:
      source: mnist_sample
      size: 32
      pad: true
      turn_degrees: 360
      validation_share: 0.1
      seed: 0
    options:
      network: three_layers
      activation: relu
      latent_dim: 5
      loss: bce
      centre_output: true
      group: rotation
      rotations: 36
      pooling: mean
      coset_size: 6
      refine_steps: 0
      jacobian_step: 0.05
      isometry_start: 0.5
      isometry_share: 0.125
      detach_codes: true
    training:
      steps: 700
      batch_size: 64
    extraction:
      angle_images: 1000
    evaluation: {}
  mnist_upright:
    data:
      source: mnist_sample
      size: 32
      validation_share: 0.1
      seed: 0
    options:
      order: smp_first
      disc_radius: 14
    training:
      batch_size: 64
      muon_learning_rate: 0.006
      muon_weight_decay: 0.0
      steps: 300
    extraction:
      interpolation: bilinear
      train_images: 2000
      scored_images: 1000
      batch_sizes: [4, 16, 64]
    evaluation:
      umap_models: [swn_gcn, tigranet, e2cnn, e2cnn_aligned, cnn, cnn_aug, orbit_cnn]
  mnist360_ood:
    data:
      source: mnist_sample
      size: 32
      pad: true
      turn_degrees: 360
      validation_share: 0.1
      seed: 0
      held_out: [7, 8]
    options:
      network: three_layers
      activation: relu
      latent_dim: 5
      loss: bce
      centre_output: true
      group: rotation
      rotations: 36
      pooling: mean
      coset_size: 6
      refine_steps: 0
      jacobian_step: 0.05
      isometry_start: 0.5
      isometry_share: 0.125
      detach_codes: true
    training:
      steps: 500
      batch_size: 64
    extraction:
      by_angle: false
      train_images: 3000
      interpolation_models: []
    evaluation:
      umap_models: []

runs:
  quick-mnist360-ae: {dataset: mnist360, model: ae}
  quick-mnist360-vae: {dataset: mnist360, model: vae}
  quick-mnist360-beta_vae: {dataset: mnist360, model: beta_vae}
  quick-mnist360-crvae: {dataset: mnist360, model: crvae}
  quick-mnist360-fmvae: {dataset: mnist360, model: fmvae}
  quick-mnist360-qae: {dataset: mnist360, model: qae}
  quick-mnist360-qvae: {dataset: mnist360, model: qvae}
  quick-mnist360-iqvae: {dataset: mnist360, model: iqvae}
  quick-mnist360-iqvae_exact: {dataset: mnist360, model: iqvae_exact}
  quick-mnist360-pca: {dataset: mnist360, model: pca}
  quick-mnist360-polar_fourier: {dataset: mnist360, model: polar_fourier}
  quick-mnist_upright-swn_gcn: {dataset: mnist_upright, model: swn_gcn}
  quick-mnist_upright-tigranet: {dataset: mnist_upright, model: tigranet}
  quick-mnist_upright-e2cnn: {dataset: mnist_upright, model: e2cnn}
  quick-mnist_upright-e2cnn_aligned: {dataset: mnist_upright, model: e2cnn_aligned}
  quick-mnist_upright-cnn: {dataset: mnist_upright, model: cnn}
  quick-mnist_upright-cnn_aug: {dataset: mnist_upright, model: cnn_aug}
  quick-mnist_upright-orbit_cnn: {dataset: mnist_upright, model: orbit_cnn}
  quick-mnist_upright-swn_small: {dataset: mnist_upright, model: swn_small}
  quick-mnist_upright-swn_medium: {dataset: mnist_upright, model: swn_medium}
  quick-mnist_upright-swn_large: {dataset: mnist_upright, model: swn_large}
  quick-mnist_upright-swn_small_no_bn: {dataset: mnist_upright, model: swn_small_no_bn}
  quick-mnist_upright-swn_medium_no_bn: {dataset: mnist_upright, model: swn_medium_no_bn}
  quick-mnist_upright-swn_large_no_bn: {dataset: mnist_upright, model: swn_large_no_bn}
  quick-mnist360_ood-vae: {dataset: mnist360_ood, model: vae}
  quick-mnist360_ood-qvae: {dataset: mnist360_ood, model: qvae}
  quick-mnist360_ood-iqvae: {dataset: mnist360_ood, model: iqvae}
