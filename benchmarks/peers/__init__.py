"""The race against other crawlers. Their scripts run in a venv of their own."""
