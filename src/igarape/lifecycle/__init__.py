"""A model after training: what changed, comparison, promotion, MLflow, and applying a registered model."""
