"""The default policy: a small network scores links and ranks, and a beam search picks voices."""
