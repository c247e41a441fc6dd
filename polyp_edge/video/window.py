"""A live window, in Tk."""

from collections.abc import Callable

from PIL import Image

from ..runtime.errors import SettingError, reason


class Window:
    def __init__(self, on_close: Callable[[], None]) -> None:
        try:
            import tkinter

            self._root = tkinter.Tk()
        except Exception as error:  # Tk is missing, or there is no display
            raise SettingError(f"--show cannot open a window: {reason(error)}") from error
        self._root.title("polyp-edge")
        self._root.protocol("WM_DELETE_WINDOW", on_close)
        self._label = tkinter.Label(self._root, background="black")
        self._label.pack()

    def show(self, picture: Image.Image) -> None:
        from PIL import ImageTk

        fitted = picture.copy()
        fitted.thumbnail((self._root.winfo_screenwidth(), self._root.winfo_screenheight()))
        self._shown = ImageTk.PhotoImage(fitted, master=self._root)  # Tk keeps no reference
        self._label.configure(image=self._shown)
        self._root.update()
