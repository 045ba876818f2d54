"""`make bench`: whole processes, timed beside partitura."""
