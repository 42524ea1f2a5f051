"""Set-up from source, and the recipes for the bundle and its installers."""
