"""Train the network behind `connect --piano`."""
