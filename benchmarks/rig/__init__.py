"""Real peers on loopback, and the service as a process. The benchmarks and the tests share them."""
