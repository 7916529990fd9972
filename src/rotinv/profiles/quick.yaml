# Both studies in miniature, on the MNIST sample inside the package.

shared:
  sample: &sample {source: mnist_sample}
  autoencoders: &autoencoders {steps: 700, batch_size: 64}
  # Each classifier has the best of three such pairs of rates, on validation data.
  fast: &fast {learning_rate: 0.03, muon_learning_rate: 0.06}
  medium: &medium {learning_rate: 0.01, muon_learning_rate: 0.02}
  e2cnn: &e2cnn {width: 0.0833, training: *fast}
  cnn: &cnn {width: 0.25, training: *medium}
  ablation: &ablation {layers: [16, 16, 16, 32], cosine_scale: 16.0, training: {<<: *medium, steps: 150}}

extraction: {metric_codes: 256, points: 1000}

models:
  swn_gcn: {layers: [16, 16, 16, 16, 16, 16, 16, 32], cosine_scale: 16.0, training: *fast}
  tigranet: {width: 0.5, batch_norm: true, training: *medium}
  e2cnn: *e2cnn
  e2cnn_aligned: *e2cnn
  cnn: *cnn
  cnn_aug: *cnn
  orbit_cnn: *cnn
  swn_small: *ablation
  swn_medium: *ablation
  swn_large: *ablation
  swn_small_no_bn: *ablation
  swn_medium_no_bn: *ablation
  swn_large_no_bn: *ablation

datasets:
  mnist360:
    data: *sample
    training: *autoencoders
    extraction: {angle_images: 1000}
  mnist360_ood:
    data: *sample
    training: {<<: *autoencoders, steps: 500}
    extraction: {train_images: 3000, interpolation_models: []}
  mnist_upright:
    data: *sample
    training: {steps: 300}
    extraction: {train_images: 2000, scored_images: 1000, batch_sizes: [4, 16, 64]}

runs:
  mnist360: [ae, vae, beta_vae, crvae, fmvae, qae, qvae, iqvae, iqvae_exact, pca, polar_fourier]
  mnist_upright: [swn_gcn, tigranet, e2cnn, e2cnn_aligned, cnn, cnn_aug, orbit_cnn,
                  swn_small, swn_medium, swn_large, swn_small_no_bn, swn_medium_no_bn, swn_large_no_bn]
  mnist360_ood: [vae, qvae, iqvae]
