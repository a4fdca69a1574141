"""What `onetake up` and `onetake worker` run: embedded Temporal, watchdog, events, housekeeping."""
