"""What regression and classification share: the models, how one is chosen, and how it is scored."""
