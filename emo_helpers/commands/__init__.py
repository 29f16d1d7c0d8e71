"""What the commands of the base install do. `cli` reads their arguments."""
