"""What the scenes are built from: layout, timing, scales, labels and the text around them."""
