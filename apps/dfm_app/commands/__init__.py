"""What each command of `dfm-lab` does. `cli.py` imports a command only once it is to be run."""
