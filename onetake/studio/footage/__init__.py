"""Clips and images to show behind the scenes."""
