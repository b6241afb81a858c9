# What stands in for the figures of a core that a target leaves out. A target gets the section of its `kind`, and then
# `in-order` if its core is so. The keys are those of a target's `core` and `gpu`.
cpu:
  basis: unverified
  source: fitted on a Zen 3
  core:
    <<: &processor
      <<: &any
        window: [200, unverified, typical]
        forward: [6, unverified, typical]
        integer_latency: {source: typical, add: 1, mul: 3, fma: 1, div: 20}
        least_latency:
          {source: typical, add: 4, mul: 4, fma: 4, div: 14, sqrt: 20, exp: 40, log: 40, sin: 50, pow: 80, tanh: 80,
           special: 60}
        scratchpad_line: [64 B, unverified, typical]
      registers: [512 B, unverified, typical]
      loads: {source: typical, scalar: 2, vector: 2}
      stores: {source: typical, scalar: 1, vector: 1}
      # Special functions are library calls.
      slots: {source: typical, fma: 1, div: 10, sqrt: 16, exp: 30, log: 30, sin: 50, pow: 80, tanh: 80, special: 45}
      loop_entry: {scalar: 2, vector: 8, pointer: 1}
      index_divide: [6, unverified, typical]
      misses: {sparse: 13, dense: 36, stores: 21, across_loops: 19}
      prefetch: {streams: 8, gap: 8, training: 8.5, rows: 400}
      page: [4 KiB, unverified, typical]
      exposed_transfer: 0.6
    issue_width: [4, unverified, typical]
    mispredict: [16, unverified, typical]
    call: [6, unverified, typical]
    atomic: [18, unverified, typical]
    transfer: [60 ns, unverified, typical]
    load: [5, unverified, typical]
    tlb: {entries: 2048, walk: 14}

microcontroller:
  basis: unverified
  source: fitted on a Zen 3
  core:
    <<: *processor
    issue_width: [1, unverified, typical]
    least_latency:
      {source: typical, add: 1, mul: 1, fma: 1, div: 1, sqrt: 1, exp: 1, log: 1, sin: 1, pow: 1, tanh: 1, special: 1}

accelerator:
  basis: unverified
  source: typical
  core: &device
    <<: *any
    registers: 256 KiB
    # Special functions are short sequences around a unit of their own.
    slots: {fma: 1, div: 8, sqrt: 8, exp: 8, log: 8, sin: 8, pow: 16, tanh: 16, special: 16}

gpu:
  basis: unverified
  source: typical
  core: {<<: *device, warp: 32}
  gpu:
    resident: {threads: 2048, blocks: 32}
    most: {threads: 1024, registers: 255, shared: 48 KiB, shared_opt_in: 96 KiB}
    allocation: {registers: 256, shared: 128 B}
    schedulers: 4
    banks: 32
    bank: 4 B
    per_cycle: {shared: 128 B, l1: 128 B, load_store: 32, special: 16, shared_atomics: 16, global_atomics: 64,
                same_address_atomics: 1}
    latency: {arithmetic: 4, shared: 25, l1: 33, l2: 250, memory: 550}
    l2_share: 1
    fetch: 64 B
    code: {cache: 128 KiB, shared_by: 12, instruction: 16 B}
    link: {bandwidth: 25 GB/s, latency: 10 us}

in-order:
  basis: unverified
  source: typical
  core:
    loads: {scalar: 1, vector: 1}
    misses: {sparse: 1, dense: 1}
