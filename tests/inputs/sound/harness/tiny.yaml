schema: 1
name: tiny
cores: 1
compute: {fp64: 40 GFLOP/s, fp32: 80 GFLOP/s}
memory:
  - {name: L1, size: 2 KiB, line: 64 B, bandwidth: 200 GB/s}
  - {name: L2, size: 8 KiB, line: 64 B, bandwidth: 100 GB/s}
  - {name: DRAM, bandwidth: 20 GB/s}
