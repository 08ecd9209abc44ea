"""Translation units, compiled by the commands of a compile_commands.json."""
