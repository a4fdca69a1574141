"""Getting a video to its destinations: the claim protocol, the inbox and the platforms."""
