"""Reading the files that users bring and writing those they take away."""
