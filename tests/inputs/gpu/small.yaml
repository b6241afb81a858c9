# A GPU so small that a simulator can fill it. simulator.c has the same figures.
schema: 1
name: small-gpu
kind: gpu
basis: unverified
cores: 7
clock: 1 GHz
launch: 1 us
compute: {fp64: 448 GFLOP/s, fp32: 896 GFLOP/s}
core: {warp: 32, registers: 256 KiB}
gpu:
  resident: {threads: 512, blocks: 4}
  most: {threads: 512, registers: 255, shared: 48 KiB}
  banks: 32
  bank: 4 B
  l1_cache: 16 KiB
  l2_share: 1
  fetch: 32 B
memory:
  - {name: L1, size: 80 KiB, scratchpad: 64 KiB, line: 128 B, sector: 32 B, write_through: true, write_allocate: false,
     bandwidth: 128 B/cycle}
  - {name: L2, size: 256 KiB, line: 128 B, sector: 32 B, shared_by: all, write_allocate: false, bandwidth: 300 GB/s}
  - {name: DRAM, size: 1 GiB, bandwidth: 100 GB/s}
