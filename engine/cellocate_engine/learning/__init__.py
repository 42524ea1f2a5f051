"""Methods, their fitting and validation, and the model file."""
