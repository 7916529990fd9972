# What all profiles share: the data sets, the models and the fast recipe.

shared:
  digits: &digits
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
  wafers: &wafers {<<: *digits, network: four_layers, group: rotoreflection, rotations: 18, pose_margin: 3.0}
  cells: &cells
    {<<: *digits, latent_dim: 10, loss: squared_error, group: rotoreflection, rotations: 18, pose_margin: 1.5}
  mnist: &mnist {source: mnist, size: 32, pad: true, turn_degrees: 360, validation_share: 0.1, seed: 0}
  wm38: &wm38 {source: mixedwm38, size: 52, test_share: 0.2, validation_share: 0.1, seed: 0}
  sipakmed: &sipakmed {source: sipakmed, size: 32, test_share: 0.2, validation_share: 0.1, seed: 0}
  not_by_angle: &not_by_angle {by_angle: false}
  no_umap: &no_umap {umap_models: []}
  swn: &swn {kind: swn_gcn, head: cosine}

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
  points: 2000
  seed: 0

evaluation:
  kmeans_restarts: 20
  gmm_restarts: 10
  svm_c: 1.0
  trees: 100
  umap_neighbours: 15
  seed: 0

models:
  ae: {kind: autoencoder}
  vae: {kind: autoencoder, variational: true, beta: 1.0}
  beta_vae: {kind: autoencoder, variational: true, beta: 4.0}
  crvae: {kind: autoencoder, variational: true, beta: 1.0, consistency_weight: 1.0}
  fmvae: {kind: autoencoder, variational: true, beta: 1.0, isometry_weight: 0.25}
  qae: {kind: autoencoder, quotient: true}
  qvae: {kind: autoencoder, variational: true, beta: 1.0, quotient: true}
  iqvae: &iqvae {kind: autoencoder, variational: true, beta: 1.0, quotient: true, isometry_weight: 0.25}
  iqvae_exact: {<<: *iqvae, jacobian: exact}
  iqvae_max: {<<: *iqvae, pooling: max}
  swn_gcn: *swn
  tigranet: {kind: tigranet}
  e2cnn: {kind: e2cnn, aligned: false}
  e2cnn_aligned: {kind: e2cnn, aligned: true}
  cnn: {kind: cnn}
  cnn_aug: {kind: cnn, augment: true}
  orbit_cnn: {kind: cnn, orbit: true, rotations: 16, coset_size: 4, pooling: mean}
  swn_small: {<<: *swn, size_factor: 0.3, batch_norm: true}
  swn_medium: {<<: *swn, size_factor: 1.0, batch_norm: true}
  swn_large: {<<: *swn, size_factor: 1.5, batch_norm: true}
  swn_small_no_bn: {<<: *swn, size_factor: 0.3, batch_norm: false}
  swn_medium_no_bn: {<<: *swn, size_factor: 1.0, batch_norm: false}
  swn_large_no_bn: {<<: *swn, size_factor: 1.5, batch_norm: false}
  pca: {kind: pca, seeds: [0]}
  polar_fourier: {kind: polar_fourier, seeds: [0]}
  dinov2: {kind: dinov2, seeds: [0]}

datasets:
  mnist120: {data: {<<: *mnist, turn_degrees: 120}, options: *digits, extraction: *not_by_angle}
  mnist360: {data: *mnist, options: *digits}
  wm38: {data: *wm38, options: *wafers, extraction: *not_by_angle}
  sipakmed: {data: *sipakmed, options: *cells, extraction: *not_by_angle}
  mnist360_ood:
    {data: {<<: *mnist, held_out: [7, 8]}, options: *digits, extraction: *not_by_angle, evaluation: *no_umap}
  wm38_ood:
    {data: {<<: *wm38, held_out: [mixed]}, options: *wafers, extraction: *not_by_angle, evaluation: *no_umap}
  sipakmed_ood:
    data: {<<: *sipakmed, held_out: [Dyskeratotic, Koilocytotic]}
    options: *cells
    extraction: *not_by_angle
    evaluation: *no_umap
  mnist_upright:
    data: {source: mnist, size: 32, validation_share: 0.1, seed: 0}
    options: {order: smp_first, disc_radius: 14}
    training: &classifier_recipe {batch_size: 64, muon_learning_rate: 0.006, muon_weight_decay: 0.0}
    extraction: {interpolation: bilinear, train_images: 10000}
    evaluation: &classifier_umaps {umap_models: [swn_gcn, tigranet, e2cnn, e2cnn_aligned, cnn, cnn_aug, orbit_cnn]}
  cifar10_upright:
    data: {source: cifar10, size: 32, validation_share: 0.1, seed: 0}
    options: {order: swp_first, disc_radius: 14}
    training: *classifier_recipe
    extraction: {interpolation: nearest, train_images: 10000}
    evaluation: *classifier_umaps
  images:
    data: {source: folder, size: 32, test_share: 0.2, validation_share: 0.1, group_pattern: null, seed: 0}
    # With the quarter turns in the group, they leave an embedding exactly as it is.
    options: {<<: *cells, group: rotation, rotations: 36, mean_image_cost: 200.0}
    extraction: *not_by_angle

# Each data set's models, and the values that differ for one model on one data set.
runs: {}
overrides: {}
