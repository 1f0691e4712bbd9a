"""The flags that say where work runs, for `worker_pool`."""

from typing import Annotated

import typer

Workers = Annotated[
    int | None, typer.Option(help="Local processes to work on; one a core by default. Results do not change.")
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Work on the Dask cluster whose scheduler is here.")
]
