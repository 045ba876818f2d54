"""What `vsep-train` runs: the paper's genetic algorithm."""
