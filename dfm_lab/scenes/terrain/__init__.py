"""Ground to cross: reading it, fetching it, and placing swarms on it."""
