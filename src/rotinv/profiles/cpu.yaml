# All four data sets with the fast recipe and narrower classifiers.

shared:
  eight: &eight [ae, vae, beta_vae, crvae, fmvae, qae, qvae, iqvae]
  short: &short {training: {steps: 1200}}
  ablation: &ablation {layers: [16, 16, 32, 32, 32, 64], cosine_scale: 16.0, training: {steps: 1000}}

extraction: {angle_images: 2000}

models:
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
  wm38: *short
  wm38_ood: *short
  sipakmed: &cells {<<: *short, options: {mean_image_cost: 800.0}}
  sipakmed_ood: *cells

runs:
  mnist120: [ae, vae, beta_vae, crvae, fmvae, qae, qvae, iqvae, pca, polar_fourier]
  mnist360: [ae, vae, beta_vae, crvae, fmvae, qae, qvae, iqvae, iqvae_exact, iqvae_max, pca, polar_fourier]
  wm38: [ae, vae, beta_vae, crvae, fmvae, qae, qvae, iqvae, pca, polar_fourier, dinov2]
  sipakmed: [ae, vae, beta_vae, crvae, fmvae, qae, qvae, iqvae, pca, polar_fourier, dinov2]
  mnist360_ood: *eight
  wm38_ood: *eight
  sipakmed_ood: *eight
  mnist_upright: [swn_gcn, tigranet, e2cnn, e2cnn_aligned, cnn, cnn_aug, orbit_cnn]
  cifar10_upright: [swn_gcn, tigranet, e2cnn, e2cnn_aligned, cnn, cnn_aug, orbit_cnn,
                    swn_small, swn_medium, swn_large, swn_small_no_bn, swn_medium_no_bn, swn_large_no_bn]

overrides:
  sipakmed: &cell_weights {fmvae: {isometry_weight: 4.0}}
  sipakmed_ood: *cell_weights
