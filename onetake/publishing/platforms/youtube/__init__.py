"""YouTube: uploaded private in a resumable session, and made public once processed."""
