# Both studies in miniature, on the MNIST sample inside the package.

shared:
  sample: &sample {source: mnist_sample}
  autoencoders: &autoencoders {steps: 500, batch_size: 64}
  swn: &swn {layers: [16, 16, 32, 32, 32, 64]}
  ablation: &ablation {layers: [16, 16, 16, 32], training: {steps: 100}}

extraction: {train_images: 5000, angle_images: 1000, points: 1000}

models:
  swn_gcn: *swn
  tigranet: {width: 0.5}
  e2cnn: {width: 0.125}
  e2cnn_aligned: {width: 0.125}
  cnn: {width: 0.5}
  cnn_aug: {width: 0.5}
  orbit_cnn: {width: 0.5}
  swn_small: *ablation
  swn_medium: *ablation
  swn_large: *ablation
  swn_small_no_bn: *ablation
  swn_medium_no_bn: *ablation
  swn_large_no_bn: *ablation

datasets:
  mnist360: {data: *sample, training: *autoencoders}
  mnist360_ood: {data: *sample, training: *autoencoders}
  mnist_upright: {data: *sample, training: {steps: 300}}

runs:
  mnist360: [ae, vae, beta_vae, crvae, fmvae, qae, qvae, iqvae, iqvae_exact, pca, polar_fourier]
  mnist_upright: [swn_gcn, tigranet, e2cnn, e2cnn_aligned, cnn, cnn_aug, orbit_cnn,
                  swn_small, swn_medium, swn_large, swn_small_no_bn, swn_medium_no_bn, swn_large_no_bn]
  mnist360_ood: [vae, qvae, iqvae]
