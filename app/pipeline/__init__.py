"""From captured frame to painted frame."""
