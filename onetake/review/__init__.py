"""Script and video to verdict: checks that veto, and panels that score."""
