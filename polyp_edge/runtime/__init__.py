"""What runs on the device: image -> crop and resize -> engine -> decode -> Result."""
