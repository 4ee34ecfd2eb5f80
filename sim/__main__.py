"""`python -m sim` is `simulate`, for when pip has put that in a folder that is not on the PATH."""

from sim.cli.main import main

if __name__ == "__main__":
    main()
