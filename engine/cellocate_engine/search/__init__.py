"""Outside programs, their databases, and the profiles that they make."""
