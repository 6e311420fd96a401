"""The dashboard's pages. Each module adds its routes with `add_to`."""
