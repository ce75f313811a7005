"""Item pipelines: images, then JSON."""
