"""ABC 2.1, and what older tune books add to it."""
