"""The actor that rates a request A, B or C and writes its preview."""
