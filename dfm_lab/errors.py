"""The errors that the lab raises. Each message is written to be shown to a user as it is."""


class LabError(ValueError):
    """Something was wrong with what the lab was given."""


class SceneError(LabError):
    """A scene, or the file that holds it, cannot be used."""


class ImageError(LabError):
    """A picture, a set of pictures or its labels cannot be used."""


class SettingsError(LabError):
    """A setting is unknown or out of range."""


class RunFileError(LabError):
    """A saved run is missing, damaged or from a newer release."""


class DivergedError(LabError):
    """Training left the range of finite numbers."""
