"""What a workspace keeps on disk: raw snapshots, stage outputs with their manifests, models and locks."""
