"""Having pages read away from the event loop, in processes of their own."""
