"""Training in worker processes, so that the server only serves."""
