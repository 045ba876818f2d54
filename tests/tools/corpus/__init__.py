"""`make corpus`: the public corpora, each from its own repository at a fixed commit."""
