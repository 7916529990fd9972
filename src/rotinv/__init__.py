"""Rotation-invariant image representations: IQVAE, SWN-GCN and their baselines."""
