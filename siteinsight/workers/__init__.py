"""Fetching, rendering and reading pages on other machines, through Celery."""
