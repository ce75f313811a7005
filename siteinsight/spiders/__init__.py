"""The `site` spider."""
