"""One adapter for each kind of destination."""
