"""cutline describer"""

from argparse import Namespace

from cutline.cli.console import printable
from cutline.errors import UsageError
from cutline.model_server.choice import Choice, choose, chosen


def run(options: Namespace) -> int:
    if bool(options.url) != bool(options.model) or (options.off and options.url):
        raise UsageError("give a URL with --model NAME, or --off, or nothing to see what is set")
    if options.off:
        choose(None)
    elif options.url:
        choose(Choice(options.url, options.model, options.timeout, options.send_images_to))
    if not (choice := chosen()):
        print("Cutline's built-in model writes the sentences and answers.")
        return 0
    print(printable(f"{choice.model} at {choice.url} writes the sentences, details and answers."))
    if host := choice.used.host:
        print(printable(f"Every image described at depth full is sent to {host}, with its caption"))
        print("and text. That includes those which the extension goes on to by itself.")
    return 0
