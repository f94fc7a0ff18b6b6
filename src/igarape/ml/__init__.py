"""What the kinds share: preprocessing, the model registry, model selection, metrics, intervals and baselines."""
