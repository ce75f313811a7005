"""A lean HTTP/1.1 client for plain GET and HEAD requests, which are nearly all of a crawl."""
