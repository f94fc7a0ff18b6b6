"""The models for regression and classification. Each is a `SupervisedModel` with a `name`."""
