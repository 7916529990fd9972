# The supplements' networks, optimiser and epochs. It needs GPUs.

shared:
  supplement: &supplement
    activation: tanh
    centre_output: false
    coset_size: null
    isometry_start: 0.0
    isometry_share: 1.0
    detach_codes: false
  digits: &digits {options: *supplement, training: {epochs: 2000, batch_size: 1024}}
  wafers: &wafers {options: *supplement, training: {epochs: 3000, batch_size: 1024}}
  cells: &cells {options: {<<: *supplement, activation: relu}, training: {epochs: 3000, batch_size: 256}}
  # From the authors' code.
  upright: &upright
    data: {validation_share: 0.2}
    training: {epochs: 1000, batch_size: 64, learning_rate: 0.0001, keep: best, validations: 1000, validation_images: null}
  eight: &eight [ae, vae, beta_vae, crvae, fmvae, qae, qvae, iqvae]

seeds: [0, 1, 2]
hardware: {threads: null}

training:
  steps: null
  optimizer: adam
  learning_rate: 0.00025
  adam_beta2: 0.999
  warmup: 0.0
  decay: 0.0
  validations: 40
  validation_images: 2048

datasets:
  mnist120: *digits
  mnist360: *digits
  mnist360_ood: *digits
  wm38: *wafers
  wm38_ood: *wafers
  sipakmed: *cells
  sipakmed_ood: *cells
  mnist_upright: *upright
  cifar10_upright: *upright

runs:
  mnist120: *eight
  mnist360: [ae, vae, beta_vae, crvae, fmvae, qae, qvae, iqvae, iqvae_exact, iqvae_max]
  wm38: *eight
  sipakmed: *eight
  mnist360_ood: *eight
  wm38_ood: *eight
  sipakmed_ood: *eight
  mnist_upright: [swn_gcn, tigranet, e2cnn, e2cnn_aligned, cnn, cnn_aug, orbit_cnn]
  cifar10_upright: [swn_gcn, tigranet, e2cnn, e2cnn_aligned, cnn, cnn_aug, orbit_cnn,
                    swn_small, swn_medium, swn_large, swn_small_no_bn, swn_medium_no_bn, swn_large_no_bn]
