"""Everything drawn over the backdrop, as vector shapes that libass animates."""
