schema: 1
name: xeon-e5-2697v4
extends: xeon-e5-2695v3
description: Intel Xeon E5-2697 v4 (Broadwell), one cluster
architecture: x86_64
processor: broadwell
basis: measured
source: Kerncraft
cores: [9, datasheet, Kerncraft]
launch: [1.8 us, unverified]
core:
  tlb: {entries: [1536, unverified]}
  transfer: [44 ns, unverified]
  forward: [5, unverified]
  basis: unverified
  latency: {fp64: {mul: 3, div: 14}, fp32: {mul: 3, div: 11}}
  cycles:
    scalar: {fp64: {div: 5, sqrt: 8}, fp32: {div: 3, sqrt: 4}}
    vector: {fp64: {div: 16}, fp32: {div: 10}}
memory:
  - {name: L2, bandwidth: {measured: 507 GB/s, one_core: 60.8 GB/s}, latency: [5.2 ns, unverified]}
  - {name: L3, size: [22.5 MiB, datasheet, Kerncraft], bandwidth: {measured: 280 GB/s, one_core: 33.1 GB/s},
     latency: [22 ns, unverified]}
  - name: DRAM
    latency: [88 ns, unverified]
    bandwidth: {measured: 35.2 GB/s, one_core: 15.0 GB/s}
    patterns:
      load: {measured: 35.2 GB/s, one_core: 11.2 GB/s}
      copy: {measured: 30.9 GB/s, one_core: 13.4 GB/s}
      update: {measured: 28.2 GB/s, one_core: 15.0 GB/s}
      triad: {measured: 32.5 GB/s, one_core: 12.6 GB/s}
sources:
  Kerncraft: https://github.com/RRZE-HPC/kerncraft, examples/machine-files
