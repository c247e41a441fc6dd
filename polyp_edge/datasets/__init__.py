"""Folders of images and masks into samples."""
