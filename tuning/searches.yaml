# `python -m tuning` runs these on top of the cpu profile. docs/tuning.md explains the keys.

shared:
  latents: &latents
    scores: [kmeans_ari, gmm_ari, svm, rf]
    extraction:
      by_angle: false
      train_images: 10000
      scored_images: 3000
      angle_images: 2000
      points: 2000
      metric_codes: 2
      interpolation_models: []
  angles: &angles
    scores: [accuracy, accuracy_batch_stats]
    extraction:
      train_images: 200
      scored_images: 3000
      angle_images: 3000
      points: 2000
      test_stats_models: []
      by_batch_models: []
  # A search for a recipe states where it starts from, so that taking over its winner leaves it as it is.
  untuned: &untuned
    isometry_weight: 0.25
    pose_margin: null
    training: {steps: 1200, muon_learning_rate: 0.01, muon_weight_decay: 0.3}
  low: &low {learning_rate: 0.002, muon_learning_rate: 0.006}
  medium: &medium {learning_rate: 0.01, muon_learning_rate: 0.015}
  high: &high {learning_rate: 0.03, muon_learning_rate: 0.04}
  table_2: &table_2 [64, 64, 128, 128, 128, 256, 256, 256, 256, 512, 512, 512, 512]
  cnn5: &cnn5 {channels: [64, 128, 128, 256, 256], strides: [2, 2, 1, 2, 1]}
  cnn6: &cnn6 {channels: [64, 64, 128, 128, 256, 256], strides: [2, 1, 2, 1, 2, 1]}
  plain_orbit: &plain_orbit {<<: *cnn5, coset_size: 4, pooling: mean, mirror: false, shift: 0}

# --- The autoencoders' recipe, which is searched with IQVAE and then given to all eight ---

mnist360-recipe:
  <<: *latents
  dataset: mnist360
  models: [iqvae]
  seeds: [1, 2]
  fixed: {isometry_weight: 0.25, coset_size: 6, isometry_start: 0.5, training: {batch_size: 128, muon_weight_decay: 0.3}}
  # Each costs about the same.
  candidates:
    - {training: {steps: 2100}}
    - {coset_size: 4, training: {steps: 2600}}
    - {training: {steps: 2700, batch_size: 96}}
    - {isometry_start: 0.3, training: {steps: 2050, muon_weight_decay: 0.5}}

# The fast recipe at a third of its length, less one ingredient. The steps make each cost about the same.
mnist360-ablation: &ablation
  <<: *latents
  dataset: mnist360
  models: [iqvae]
  fixed: {isometry_weight: 0.25, training: {steps: 900}}
  candidates:
    - {}
    - {training: {optimizer: adam, steps: 1000}}
    - {coset_size: null, training: {steps: 270}}
    - {activation: tanh}
    - {training: {warmup: 0.0, decay: 0.0}}
    - {training: {muon_weight_decay: 0.0}}
    - {centre_output: false}
    - {isometry_start: 0.0, isometry_share: 1.0, detach_codes: false, training: {steps: 430}}
    - {isometry_weight: 0.0, training: {steps: 960}}
    - {training: {batch_size: 1024, steps: 95}}

# A coset's maximum falls short of the whole orbit's, where its mean does not. Does that cost max pooling?
mnist360-pooling:
  <<: *ablation
  candidates: [{}, {pooling: max}, {coset_size: null}, {pooling: max, coset_size: null}]

# The fast recipe's isometry term is late, partial and hidden from the encoder. Does that hide a gain?
mnist360-isometry:
  <<: *ablation
  candidates:
    - {isometry_weight: 0.0}
    - {}
    - {isometry_start: 0.0, isometry_share: 1.0, detach_codes: false}

# How far more steps and more latents go.
mnist360-longer:
  <<: *latents
  dataset: mnist360
  models: [iqvae]
  fixed: {isometry_weight: 0.25, training: {steps: 6000}}
  candidates:
    - {}
    - {latent_dim: 8}
    - {latent_dim: 8, beta: 3.0, isometry_weight: 1.0}
    - {latent_dim: 12, beta: 3.0}

wm38-recipe:
  <<: *latents
  dataset: wm38
  models: [iqvae]
  fixed: *untuned
  candidates:
    - {}
    - {activation: tanh}
    - {coset_size: 12, training: {steps: 750}}
    - {training: {muon_learning_rate: 0.004}}
    - {training: {muon_weight_decay: 0.0}}

# These cost more or change what the supplement states, so they only show what holds IQVAE back.
wm38-remedies:
  <<: *latents
  dataset: wm38
  models: [iqvae]
  fixed: *untuned
  candidates:
    - {loss: squared_error, mean_image_cost: 200.0}
    - {loss: squared_error, mean_image_cost: 800.0}
    - {loss: squared_error, mean_image_cost: 3200.0}
    - {beta: 0.25}
    - {training: {batch_size: 48, steps: 2000}}
    - {training: {steps: 3600}}
    - {latent_dim: 16}

sipakmed-loss:
  <<: *latents
  dataset: sipakmed
  models: [iqvae]
  fixed: *untuned
  candidates: [{mean_image_cost: null}, {mean_image_cost: 200.0}, {mean_image_cost: 800.0}, {mean_image_cost: 3200.0}]

sipakmed-recipe:
  <<: *latents
  dataset: sipakmed
  models: [iqvae]
  seeds: [1, 2]
  fixed: *untuned
  candidates:
    - {}
    - {loss: bce, mean_image_cost: null}
    - {pooling: max}
    - {training: {muon_learning_rate: 0.003}}
    - {training: {muon_weight_decay: 1.5}}
    - {training: {steps: 400}}
    - {training: {steps: 3600}}

pose-margin:
  <<: *latents
  dataset: [wm38, sipakmed]
  models: [iqvae]
  fixed: {isometry_weight: 0.25}
  candidates: [{pose_margin: null}, {pose_margin: 1.5}, {pose_margin: 3.0}]

polar-fourier:
  <<: *latents
  dataset: [wm38, sipakmed]
  models: [polar_fourier]
  fixed: {training: {muon_learning_rate: 0.01, muon_weight_decay: 0.3}}
  candidates: [{}]

# --- Each autoencoder's own weight, at three values ---

beta: &own_weight
  <<: *latents
  dataset: [mnist120, wm38, sipakmed]
  models: [beta_vae]
  fixed: {}
  candidates: [{beta: 2.0}, {beta: 4.0}, {beta: 8.0}]

consistency:
  <<: *own_weight
  models: [crvae]
  candidates: [{consistency_weight: 0.25}, {consistency_weight: 1.0}, {consistency_weight: 4.0}]

isometry:
  <<: *own_weight
  models: [fmvae, iqvae]
  candidates: [{isometry_weight: 0.25}, {isometry_weight: 1.0}, {isometry_weight: 4.0}]

# --- The classifiers. Each data set takes the rates with the best mean over these three searches ---

swn-rates: &rates
  <<: *angles
  dataset: [cifar10_upright, mnist_upright]
  models: [swn_gcn]
  fixed: {layers: *table_2, width: 0.125, training: {steps: 2000}}
  candidates: [{training: *low}, {training: *medium}, {training: *high}]

baseline-rates:
  <<: *rates
  models: [tigranet, e2cnn]
  fixed: {training: {steps: 2000}}

orbit-rates:
  <<: *rates
  models: [orbit_cnn]
  fixed: {<<: *plain_orbit, training: {steps: 2000}}

# Table 4 has its own rates, the same in all six cells.
ablation-rates:
  <<: *rates
  dataset: cifar10_upright
  models: [swn_medium, swn_medium_no_bn]
  fixed: {training: {steps: 800}}

swn-depth:
  <<: *rates
  fixed: {width: 1.0, training: {<<: *medium, steps: 2000}}
  candidates:
    - {layers: [16, 16, 32, 32, 32, 64]}
    - {layers: [32, 32, 32, 32, 32, 32, 64, 64]}
    - {layers: [16, 16, 16, 16, 16, 16, 32, 32, 32, 32, 32, 32, 64]}
    - {layers: *table_2, width: 0.25}

cifar10-swn:
  <<: *angles
  dataset: cifar10_upright
  models: [swn_gcn]
  fixed: {width: 1.0, training: {<<: *low, steps: 3000}}
  candidates: [{layers: [32, 64, 64, 128]}, {layers: [32, 32, 64, 64]}, {layers: [16, 16, 32, 32, 32, 64]}]

# These only look for what holds TIGraNet's CPRR down.
tigranet-remedies:
  <<: *angles
  dataset: cifar10_upright
  scores: [accuracy, accuracy_batch_stats, accuracy_upright, cprr_0_30]
  models: [tigranet]
  fixed: {training: {steps: 3000}}
  candidates:
    - {batch_norm: false}

cifar10-orbit:
  <<: *angles
  dataset: cifar10_upright
  models: [orbit_cnn]
  fixed: {<<: *plain_orbit, training: {<<: *low, steps: 2000}}
  candidates:
    - {}
    - {mirror: true}
    - {strides: [1, 2, 1, 2, 1], channels: [32, 128, 128, 256, 256]}
    - *cnn6
    - {coset_size: 2, mirror: true, training: {steps: 8000}}
    - {coset_size: 2, mirror: true, shift: 2, training: {steps: 8000, muon_weight_decay: 0.05}}
