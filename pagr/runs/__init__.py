"""The keeper. It stays here, since a bridge from before an upgrade starts it by this path."""
