"""Web Push: notifications from the dashboard itself, encrypted to each phone."""

KIND = "push"
