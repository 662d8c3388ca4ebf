import gc

from stereoview.stopping import stopping_cleanly


def main() -> None:
    # Loading the libraries makes many objects that last. Searching those for garbage, as they
    # come and again at exit, would take a fifth of a short command's time.
    gc.set_threshold(20_000)
    with stopping_cleanly():
        from stereoview import cli  # here, so that Ctrl-C is clean while it loads

        try:
            cli.main()
        finally:
            gc.freeze()


if __name__ == "__main__":
    main()
