"""The measurements behind the manual."""
