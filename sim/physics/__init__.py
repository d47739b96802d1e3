"""How bodies find their neighbours, move, and stay out of walls and each other."""
