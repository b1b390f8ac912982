"""The `grainscope` command."""
