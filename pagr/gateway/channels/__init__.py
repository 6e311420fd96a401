"""The services that carry texts."""
