"""Train the model: `make model`. Only this folder needs PyTorch."""
