"""Where records go: each output takes the same per-frame record."""
