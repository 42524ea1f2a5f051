"""Numbers that describe a protein, one module per family."""
