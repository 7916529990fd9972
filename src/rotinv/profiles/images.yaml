# A user's own images. InvariantEncoder takes its defaults from here too.

local_data: images
hardware: {threads: null}
training: {steps: 1000, batch_size: 64}

# A coset's maximum falls short of the whole orbit's, and the latents then cluster worse.
models:
  iqvae_max: {coset_size: null}

runs:
  images: [vae, qvae, iqvae, pca, polar_fourier]
