"""Latent Dirichlet allocation: arrays in, arrays out."""
