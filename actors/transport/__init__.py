"""The actor that faces outwards: waiting agents on one side, the gateway on the other."""
