"""Training the page classifier: `python -m benchmarks.training CORPUS_DIR`."""
