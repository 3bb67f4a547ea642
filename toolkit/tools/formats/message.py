"""What there is to say about a source, kept untranslated because tabs in any language share it."""

from toolkit.i18n import InputError, t


class Message:
    def __init__(self, key: str, /, **values: object) -> None:
        self._key = key
        self._values = values

    def __str__(self) -> str:
        return t(f"sources.{self._key}", **self._values)


class SourceError(InputError):
    """A source cannot be used. It reads in the language of whoever looks at it."""

    def __init__(self, key: str, /, **values: object) -> None:
        super().__init__(Message(key, **values))
