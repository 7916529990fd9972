# A user's own images. InvariantEncoder takes its defaults from here too.

local_data: images
hardware: {threads: null}
training: {steps: 1000, batch_size: 64}

runs:
  images: [vae, qvae, iqvae, pca, polar_fourier]
