"""What the learned models share: their layers and their files."""
