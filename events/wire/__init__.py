"""The device protocol between a bridge and its gateway, version 1, with fields of our own."""
