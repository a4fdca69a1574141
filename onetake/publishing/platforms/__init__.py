"""One folder for each platform. `registry.py` lists them, and nothing else names one."""
