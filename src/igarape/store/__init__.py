"""What a workspace keeps: raw snapshots, stage outputs and their manifests."""
