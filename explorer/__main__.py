"""`python -m explorer` is the `grainscope` command."""

from explorer.cli.commands import main

main()
