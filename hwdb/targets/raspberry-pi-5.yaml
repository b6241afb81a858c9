schema: 1
name: raspberry-pi-5
description: Raspberry Pi 5 (BCM2712, Cortex-A76)
architecture: aarch64
processor: cortex-a76
basis: unverified
cores: [4, datasheet, Pi-docs]
clock: [2.4 GHz, datasheet, Pi-docs]
launch: [2.1 us, unverified]
power: [12.7 W, measured, top500-benchmark]
compute:
  fp64: [76.8 GFLOP/s, measured, cpufp]
  fp32: [153.5 GFLOP/s, measured, cpufp]
  fp16: [307 GFLOP/s, measured, cpufp]
  int64: 4 op/cycle
  int32: 8 op/cycle
  int16: 16 op/cycle
  int8: [614 Gop/s, measured, cpufp]
  scalar: {fp64: 4 FLOP/cycle, fp32: 4 FLOP/cycle, fp16: 4 FLOP/cycle, int64: 3 op/cycle, int32: 3 op/cycle}
core:
  transfer: [70 ns, unverified]
  simd: 128 bit
  registers: 512 B
  issue_width: 4
  window: 128
  loads: {scalar: 2, vector: 2}
  stores: {scalar: 1, vector: 1}
  latency: {fp64: {add: 2, mul: 3, fma: 4, div: 12}, fp32: {add: 2, mul: 3, fma: 4, div: 8}}
  cycles: {vector: {basis: derived, source: OSACA, fp64: {div: 10}, fp32: {div: 6}}}  # of the related Neoverse N1
memory:
  - {name: L1, size: [64 KiB, datasheet, Pi-docs], line: 64 B, ways: 4, bandwidth: 48 B/cycle,
     latency: [1.67 ns, unverified]}
  - {name: L2, size: [512 KiB, datasheet, Pi-docs], ways: 8, latency: [5 ns, unverified]}
  - {name: L3, size: [2 MiB, datasheet, Pi-docs], ways: 16, shared_by: all, victim: true, hashed: true,
     latency: [16 ns, unverified]}
  - name: DRAM
    latency: [120 ns, unverified]
    basis: measured
    source: sbc-bench
    bandwidth: {nominal: [17 GB/s, datasheet, Pi-docs], one_core: 14.9 GB/s}
    patterns: {load: {one_core: 14.9 GB/s}}
notes:
  - The power is that of the whole board running HPL.
  - One core fills memory at 10.0 GB/s and copies at 12.0 GB/s, counting only the bytes that the loop names.
sources:
  OSACA: https://github.com/RRZE-HPC/OSACA, osaca/data
  cpufp: https://github.com/pigirons/cpufp, benchmark_result
  Pi-docs: https://github.com/raspberrypi/documentation, processors/bcm2712.adoc
  sbc-bench: https://github.com/ThomasKaiser/sbc-bench, Results.md
  top500-benchmark: https://github.com/geerlingguy/top500-benchmark
