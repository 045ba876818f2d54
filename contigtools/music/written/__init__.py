"""Notes as a score writes them, bar by bar and part by part, and how they become a piece."""
