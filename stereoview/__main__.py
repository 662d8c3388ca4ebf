from stereoview.stopping import stopping_cleanly


def main() -> None:
    with stopping_cleanly():
        from stereoview import cli  # here, so that Ctrl-C is clean while it loads

        cli.main()


if __name__ == "__main__":
    main()
