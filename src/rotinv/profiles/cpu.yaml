# All four data sets with the fast recipe and narrower classifiers.

shared:
  eight: &eight [ae, vae, beta_vae, crvae, fmvae, qae, qvae, iqvae]
  short: &short {training: {steps: 1200}, extraction: {train_images: 10000}}
  once: &once {seeds: [3]}
  detection: &detection {ae: *once, vae: *once, fmvae: *once, qae: *once}
  cnn6: &cnn6 {channels: [64, 64, 128, 128, 256, 256], strides: [2, 1, 2, 1, 2, 1]}
  ablation: &ablation {layers: [16, 16, 32, 32, 32, 64], cosine_scale: 16.0, training: {steps: 800}}

# No search used these seeds. A run that no verdict rests on has only the first.
seeds: [3, 4, 5]

extraction: {angle_images: 2000}

models:
  beta_vae: *once
  crvae: *once
  cnn: *once
  cnn_aug: *once
  orbit_cnn: *once
  swn_gcn: {width: 0.125, cosine_scale: 16.0}
  tigranet: {batch_norm: true}
  e2cnn: {width: 0.167}
  e2cnn_aligned: {width: 0.167}
  swn_small: *ablation
  swn_medium: *ablation
  swn_large: *ablation
  swn_small_no_bn: *ablation
  swn_medium_no_bn: *ablation
  swn_large_no_bn: *ablation

datasets:
  mnist120: *short
  # Each point's thumbnail is committed, so the larger reports have fewer.
  mnist360: {extraction: {points: 1000, angle_images: 1000}}
  mnist360_ood: {<<: *short, extraction: {train_images: 10000, interpolation_models: []}}
  wm38: &wafers {<<: *short, training: {steps: 1200, muon_learning_rate: 0.004}}
  wm38_ood: *wafers
  sipakmed: &cells {<<: *short, options: {mean_image_cost: 800.0}, training: {steps: 1200, muon_weight_decay: 1.5}}
  sipakmed_ood: *cells
  mnist_upright:
    {training: {steps: 3000, learning_rate: 0.01, muon_learning_rate: 0.015}, extraction: {points: 1000}}
  cifar10_upright: {training: {steps: 3000}, extraction: {points: 1000}}

runs:
  mnist120: [ae, vae, beta_vae, crvae, fmvae, qae, qvae, iqvae, pca, polar_fourier]
  mnist360: [ae, vae, beta_vae, crvae, fmvae, qae, qvae, iqvae, iqvae_exact, iqvae_max, pca, polar_fourier]
  wm38: [ae, vae, beta_vae, crvae, fmvae, qae, qvae, iqvae, pca, polar_fourier, dinov2]
  sipakmed: [ae, vae, beta_vae, crvae, fmvae, qae, qvae, iqvae, pca, polar_fourier, dinov2]
  mnist360_ood: *eight
  wm38_ood: *eight
  sipakmed_ood: *eight
  # The claims on E(2)-CNN concern CIFAR-10 alone.
  mnist_upright: [swn_gcn, tigranet, cnn, cnn_aug, orbit_cnn]
  cifar10_upright: [swn_gcn, tigranet, e2cnn, e2cnn_aligned, cnn, cnn_aug, orbit_cnn,
                    swn_small, swn_medium, swn_large, swn_small_no_bn, swn_medium_no_bn, swn_large_no_bn]

overrides:
  mnist120: &digit_weights {beta_vae: {beta: 2.0}}
  mnist360: *digit_weights
  mnist360_ood: {<<: [*detection, *digit_weights]}
  wm38: &wafer_weights
    beta_vae: {beta: 2.0}
    crvae: {consistency_weight: 4.0}
    fmvae: &flat {isometry_weight: 4.0}
    iqvae: {isometry_weight: 1.0}
  wm38_ood: {<<: [*detection, *wafer_weights], fmvae: {<<: [*once, *flat]}}
  sipakmed: &cell_weights
    beta_vae: {beta: 8.0}
    crvae: {consistency_weight: 4.0}
    fmvae: *flat
  sipakmed_ood: {<<: [*detection, *cell_weights], fmvae: {<<: [*once, *flat]}}
  cifar10_upright: {swn_gcn: {layers: [32, 64, 64, 128], width: 1.0}, cnn: *cnn6, cnn_aug: *cnn6, orbit_cnn: *cnn6}
