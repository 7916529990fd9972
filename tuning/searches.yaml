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
