"""Starts Cellocate."""

from cellocate_gui.launch import main

if __name__ == "__main__":
    main()
