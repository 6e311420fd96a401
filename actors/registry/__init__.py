"""The actor that knows which folders are projects."""
