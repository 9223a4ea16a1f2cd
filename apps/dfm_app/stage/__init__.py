"""The drawing and playback component. Its browser side is in web/."""
