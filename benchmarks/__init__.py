"""Speed and memory. docs/benchmarks.md gives the commands and the figures."""
