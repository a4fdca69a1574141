"""Native video posts on X."""
