"""What the tests and the benchmarks share: servers, TPC-H, and running the program."""
