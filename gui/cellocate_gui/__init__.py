"""The window. Importing this package loads no Qt, so the command line starts fast."""
