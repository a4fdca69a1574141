"""One file for each kind of scene. A scene is laid out once, then drawn as a function of time."""
