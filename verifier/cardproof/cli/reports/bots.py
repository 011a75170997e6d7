"""What the commands that let bots play say about them."""

from cardproof.cli.terminal import say
from cardproof.engine.peeking import peeking_advice
from cardproof.engine.stepping.bots import BotName
from cardproof.ir.program import Program


def note_guesses(program: Program, bot: BotName) -> None:
    for name in peeking_advice(program) if bot == "advised" else ():
        note = f"the advice `{name}` may ask about what its player cannot see; a bot can only guess at that"
        say(f"note: {note}", stderr=True)
