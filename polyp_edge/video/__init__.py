"""Video files and cameras, through PyAV: the [video] extra."""
