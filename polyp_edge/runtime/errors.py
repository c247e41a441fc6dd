"""What is raised when something is wrong with a user's file or setting."""


class PolypEdgeError(Exception):
    """A problem that the user can fix. The message is one line that names the cause."""


class ImageError(PolypEdgeError):
    """An image is missing, damaged, too large or of the wrong kind."""


class VideoError(PolypEdgeError):
    """A video is missing or damaged, or a camera cannot be opened or has gone."""


class ModelError(PolypEdgeError):
    """A model or weights file is missing, damaged or from a newer release."""


class DataError(PolypEdgeError):
    """A dataset's images and labels do not fit together."""


class SettingError(PolypEdgeError):
    """An argument or a recipe value is impossible."""


def reason(error: BaseException) -> str:
    """A library's error as part of a one-line message."""
    text = getattr(error, "strerror", None) or str(error) or type(error).__name__
    return " ".join(text.split())
