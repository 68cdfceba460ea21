"""Word vectors: reading and making them, their neighbours, and the substitutes drawn from those."""
