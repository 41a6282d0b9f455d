"""How good a model is, and how it differs from another."""
