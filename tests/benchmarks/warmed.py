"""Run a command line in the folder `tiny` and then here, to tell the work from the start-up.

The first run loads the modules, templates and schemas that the command needs. The processor time up to its
end goes into the file `.start-up`.
"""

from contextlib import chdir, redirect_stderr, redirect_stdout, suppress
from os import devnull
from pathlib import Path
from time import process_time

from lineagec.cli import main

if __name__ == "__main__":
    try:
        with (
            Path(devnull).open("w") as nowhere,
            redirect_stdout(nowhere),
            redirect_stderr(nowhere),
            chdir("tiny"),
            suppress(SystemExit),
        ):
            main()
    finally:
        Path(".start-up").write_text(str(process_time()))
    main()
