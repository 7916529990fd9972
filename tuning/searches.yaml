# `python -m tuning` runs these on top of the cpu profile. docs/tuning.md explains the keys.

shared:
  latents: &latents
    scores: [kmeans_ari, gmm_ari, svm, rf]
    extraction: {by_angle: false, train_images: 10000, scored_images: 3000, metric_codes: 2, interpolation_models: []}

mnist360-recipe:
  <<: *latents
  dataset: mnist360
  models: [iqvae]
  seeds: [1, 2]
  fixed: {coset_size: 6, isometry_start: 0.5, training: {batch_size: 128, muon_weight_decay: 0.3}}
  # Each costs about the same.
  candidates:
    - {training: {steps: 2100}}
    - {coset_size: 4, training: {steps: 2600}}
    - {training: {steps: 2700, batch_size: 96}}
    - {isometry_start: 0.3, training: {steps: 2050, muon_weight_decay: 0.5}}

# The fast recipe at a third of its length, less one ingredient. The steps make each cost about the same.
mnist360-ablation:
  <<: *latents
  dataset: mnist360
  models: [iqvae]
  fixed: {training: {steps: 900}}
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

# How much the reconstruction counts, for all the autoencoders.
sipakmed-recipe:
  <<: *latents
  dataset: sipakmed
  models: [iqvae]
  fixed: {}
  candidates: [{mean_image_cost: null}, {mean_image_cost: 200.0}, {mean_image_cost: 800.0}, {mean_image_cost: 3200.0}]

# Each model's own weight, at three values.
sipakmed-beta: &own_weight
  <<: *latents
  dataset: sipakmed
  models: [beta_vae]
  fixed: {}
  candidates: [{beta: 2.0}, {beta: 4.0}, {beta: 8.0}]

sipakmed-consistency:
  <<: *own_weight
  models: [crvae]
  candidates: [{consistency_weight: 0.25}, {consistency_weight: 1.0}, {consistency_weight: 4.0}]

sipakmed-isometry:
  <<: *own_weight
  models: [fmvae, iqvae]
  candidates: [{isometry_weight: 0.25}, {isometry_weight: 1.0}, {isometry_weight: 4.0}]

wm38-recipe:
  <<: *latents
  dataset: wm38
  models: [iqvae]
  fixed: &untuned
    {loss: bce, mean_image_cost: null, activation: relu, coset_size: 6, isometry_weight: 0.25,
     training: {steps: 1200, batch_size: 96, muon_learning_rate: 0.01, muon_weight_decay: 0.3}}
  candidates:
    - {}
    - {loss: squared_error, mean_image_cost: 200.0}
    - {loss: squared_error, mean_image_cost: 800.0}
    - {loss: squared_error, mean_image_cost: 3200.0}
    - {beta: 0.25}
    - {activation: tanh}
    - {coset_size: 12, training: {steps: 750}}
    - {training: {muon_learning_rate: 0.004}}
    - {training: {muon_weight_decay: 0.0}}
    - {training: {batch_size: 48, steps: 2000}}
    - {training: {steps: 3600}}

sipakmed-remedies:
  <<: *latents
  dataset: sipakmed
  models: [iqvae]
  seeds: [1, 2]
  fixed: {<<: *untuned, loss: squared_error, mean_image_cost: 800.0}
  candidates:
    - {}
    - {loss: bce, mean_image_cost: null}
    - {pooling: max}
    - {training: {muon_learning_rate: 0.003}}
    - {training: {muon_weight_decay: 1.5}}
    - {training: {steps: 400}}
    - {training: {steps: 3600}}

references:
  <<: *latents
  dataset: [wm38, sipakmed]
  models: [polar_fourier]
  fixed: {}
  candidates: [{}]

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

classifier-rates:
  scores: [accuracy, accuracy_batch_stats]
  extraction: &by_angle
    {train_images: 200, scored_images: 3000, angle_images: 3000, test_stats_models: [], by_batch_models: []}
  dataset: [cifar10_upright, mnist_upright]
  models: [swn_gcn, tigranet, e2cnn, orbit_cnn]
  fixed: {training: {steps: 2000}}
  candidates:
    - {training: {learning_rate: 0.002, muon_learning_rate: 0.006}}
    - {training: &rates {learning_rate: 0.01, muon_learning_rate: 0.015}}
    - {training: {learning_rate: 0.03, muon_learning_rate: 0.04}}

swn-shape:
  scores: [accuracy, accuracy_batch_stats]
  extraction: *by_angle
  dataset: [cifar10_upright, mnist_upright]
  models: [swn_gcn]
  fixed: {width: 1.0, training: {<<: *rates, steps: 2000}}
  candidates:
    - {layers: [16, 16, 32, 32, 32, 64]}
    - {layers: [32, 32, 32, 32, 32, 32, 64, 64]}
    - {layers: [16, 16, 16, 16, 16, 16, 32, 32, 32, 32, 32, 32, 64]}
    - {width: 0.25}

orbit-shape:
  scores: [accuracy, accuracy_batch_stats]
  extraction: *by_angle
  dataset: cifar10_upright
  models: [orbit_cnn]
  fixed: {training: {steps: 2000, learning_rate: 0.002, muon_learning_rate: 0.006}}
  candidates:
    - {mirror: true}
    - {strides: [1, 2, 1, 2, 1], channels: [32, 128, 128, 256, 256]}
    - {strides: [2, 1, 2, 1, 2, 1], channels: [64, 64, 128, 128, 256, 256]}
    - {coset_size: 2, mirror: true, training: {steps: 8000}}
    - {coset_size: 2, mirror: true, shift: 2, training: {steps: 8000, muon_weight_decay: 0.05}}
