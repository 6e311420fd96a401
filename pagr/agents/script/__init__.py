"""Any other agent or script, asking through `pagr ask`."""
