"""What clustering, PCA and anomaly detection have in common."""
