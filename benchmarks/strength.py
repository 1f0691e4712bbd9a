"""How strong Common Ground's bots are, and what it takes to train them. Each command prints Markdown."""

import typer

from strength_rows import against_a_release, agreement, held_out, known_answers, learning, one_seat

app = typer.Typer(help=__doc__)
for command in (one_seat.scripted, one_seat.search, one_seat.habits, agreement.panel, agreement.seeds):
    app.command()(command)
for command in (known_answers.known_answers, held_out.specialists, held_out.visits, against_a_release.speed):
    app.command()(command)
app.command("time")(learning.time_to_strength)
app.command()(learning.parts)
app.command()(learning.memory)

if __name__ == "__main__":
    app()
