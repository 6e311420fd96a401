"""The checks of `pagr doctor` that concern no one agent."""
