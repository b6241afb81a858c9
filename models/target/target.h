/* target.h: a machine, as plain data.
 *
 * Figures are in base units (bytes, seconds, hertz, joules, watts, operations per second), or in cycles where the name
 * says so. An unknown figure is NaN, never zero. One multiply-add is two operations. A core is whatever runs one
 * stream of work: a CPU core, a GPU's multiprocessor, a TPU's tensor core. */
#pragma once

#include "models/base/precision.h"
#include "models/base/vec.h"

#include <math.h>

typedef enum {
    BASIS_UNSTATED, /* a user's file need not say */
    BASIS_MEASURED,
    BASIS_DATASHEET,
    BASIS_DERIVED,    /* arithmetic on sourced figures */
    BASIS_UNVERIFIED, /* no source has been checked, for it or for one of its inputs */
    BASIS_ESTIMATED,  /* a guess about a host that has not been probed */
    BASIS_COUNT,
} Basis;

typedef struct {
    double value;
    Basis basis;
    const char *source; /* in words, or a key of Target.sources; may be NULL */
} Figure;

/* Operations or bytes per second. Any of the three may be unknown. Measured bytes are counted as the model counts
 * them: below the first level, they include the fill that a store causes. */
typedef struct {
    Figure nominal, measured; /* the whole device */
    Figure one_core;          /* the most that one core reaches while the others idle */
} Rate;

typedef enum { DEVICE_CPU, DEVICE_GPU, DEVICE_ACCELERATOR, DEVICE_MICROCONTROLLER, DEVICE_KIND_COUNT } DeviceKind;
typedef enum { UNIT_SCALAR, UNIT_VECTOR, UNIT_MATRIX, UNIT_COUNT } Unit;

typedef enum {
    INSTRUCTION_ADD,
    INSTRUCTION_MUL,
    INSTRUCTION_FMA,
    INSTRUCTION_DIV,
    INSTRUCTION_SQRT,
    /* From here on these may be library calls. */
    INSTRUCTION_EXP,
    INSTRUCTION_LOG,
    INSTRUCTION_SIN,
    INSTRUCTION_POW,
    INSTRUCTION_TANH,
    INSTRUCTION_SPECIAL, /* any special function with no figure of its own */
    INSTRUCTION_COUNT,
} Instruction;

/* What one kind of unit does in one precision. */
typedef struct {
    Rate peak;                        /* dense, and all multiply-adds if the target has them */
    Figure cycles[INSTRUCTION_COUNT]; /* between independent instructions on one core; each is target_lanes wide */
    Figure joules_per_op;
} Arithmetic;

typedef struct {
    bool has_fma;       /* if not, the peaks need as many adds as multiplies, or else come from one pipe */
    bool in_order;      /* one iteration's latencies do not overlap the next one's */
    Figure simd_bits;   /* the width of a vector register */
    Figure warp_lanes;  /* on a GPU, the lanes of one instruction, whatever their precision */
    Figure issue_width; /* instructions per cycle */
    Figure window;      /* instructions in flight */
    Figure loads_per_cycle[UNIT_MATRIX], stores_per_cycle[UNIT_MATRIX]; /* scalar and full-width vector */
    Figure latency_cycles[PRECISION_COUNT][INSTRUCTION_COUNT];
    Figure forward_cycles;    /* from a floating-point store to a load of the same place */
    Figure mispredict_cycles; /* lost to a branch that goes the unexpected way */
    Figure register_bytes;    /* of the vector or floating-point registers that code can name */
    /* For a precision with no figure of its own: */
    Figure slots[INSTRUCTION_COUNT]; /* the time between independent instructions, in multiply-adds at the peak */
    Figure least_latency_cycles[INSTRUCTION_COUNT], integer_latency_cycles[INSTRUCTION_COUNT];

    Figure entry_cycles[UNIT_MATRIX]; /* to enter and leave a scalar and a vectorised loop */
    Figure pointer_entry_cycles;      /* more, for each access that moves in it */
    Figure gather_cycles;             /* for each element of a gather instruction; known only where compilers use one */
    Figure index_divide_cycles;       /* between independent divisions of integers */
    Figure call_cycles;               /* of a library function that does next to nothing, such as `fmax` */
    Figure atomic_cycles;             /* of an atomic update that no other core contends for */
    Figure transfer_seconds;          /* of a line, from one core's cache to another's */
    Figure load_cycles;               /* from the first level, where that has no latency */
    /* Cache misses in flight. */
    struct {
        Figure sparse, dense; /* with one every few iterations, and with one in each */
        Figure stores;
        Figure across_loops; /* loads, beyond those of one run of the inner loop */
    } misses;
    struct {
        Figure streams, gap_lines; /* the most that it follows at once, and the widest gap in one */
        Figure training_lines;     /* it foresees half the misses of a stream this long */
        Figure resumed_rows;       /* a row that is resumed after no more than this many others is still at hand */
    } prefetch;
    struct {
        Figure entries, walk_cycles;
    } tlb;
    Figure page_bytes;
    Figure exposed_transfer;      /* the share of the other levels' time that the slowest level does not hide */
    Figure scratchpad_line_bytes; /* what a scratchpad with no line is filled in */
} Core;

/* What a kernel as written needs to know of a GPU. All its members are figures. A multiprocessor's registers are the
 * core's `register_bytes`, and its shared memory is the first level's `scratchpad_bytes`. */
typedef struct {
    struct {
        Figure threads, blocks; /* the most on one multiprocessor */
    } resident;
    struct {
        Figure block_threads, thread_registers;
        Figure shared_bytes, opt_in_shared_bytes; /* of a block: without asking for more, and with */
        Figure block_z;                           /* threads along z; may be unknown */
        Figure grid_yz;                           /* blocks along y or z; may be unknown */
    } most;
    struct {
        Figure registers;             /* a warp gets a multiple of this many */
        Figure shared_bytes;          /* likewise a block, */
        Figure reserved_shared_bytes; /* which also gets these; may be unknown, for none */
    } allocation;
    Figure schedulers; /* in a multiprocessor; each has its share of the registers, and issues for one warp a cycle */
    Figure banks, bank_bytes;
    struct {
        Figure shared_bytes, l1_bytes;
        Figure load_store_lanes, special_lanes;
        Figure shared_atomics; /* 32-bit, on different addresses */
        /* These two are of the whole device, and all the others of one multiprocessor. */
        Figure global_atomics, same_address_atomics;
    } per_cycle;
    struct {
        Figure arithmetic, shared, l1, l2, memory;
    } latency_cycles;
    Figure l1_cache_bytes; /* where shared memory is apart from the cache: the cache's size; else unknown */
    Figure l2_share;       /* the part of L2 that data which all multiprocessors read can fill */
    Figure fetch_bytes;    /* the least that is read from main memory at once */
    struct {
        Figure cache_bytes, shared_by; /* the last cache before L2, and the multiprocessors that it serves */
        Figure instruction_bytes;
    } code;
    Figure base_clock_hz; /* which profilers hold it at; may be unknown */
    struct {
        Figure bandwidth, latency_seconds; /* to or from the host, for each copy */
    } link;
} GpuFigures;

/* Streaming loops whose measured bandwidth differs, by the lines that they name. */
typedef enum {
    PATTERN_LOAD,   /* s += a[i] */
    PATTERN_STORE,  /* a[i] = s */
    PATTERN_COPY,   /* a[i] = b[i] */
    PATTERN_UPDATE, /* a[i] = s * a[i] */
    PATTERN_TRIAD,  /* a[i] = b[i] + c[i] * d[i] */
    PATTERN_COUNT,
} Pattern;

typedef enum {
    LEVEL_CACHE,      /* has a size and a line */
    LEVEL_SCRATCHPAD, /* filled by the program; has a size, and no line unless the file gives one */
    LEVEL_MAIN,       /* the last level, and only that; its size may be unknown */
    LEVEL_KIND_COUNT,
} LevelKind;

typedef struct {
    const char *name;
    LevelKind kind;
    Figure bytes;            /* of one instance */
    Figure shared_by;        /* cores to one instance; always known */
    Figure scratchpad_bytes; /* the part of a cache that can serve as a scratchpad, as a GPU's shared memory does */
    Figure line_bytes;
    Figure sector_bytes; /* the unit of transfer, if less than a line */
    Figure ways;         /* unknown: fully associative */
    bool hashed;         /* lines are spread over the sets as if at random */
    bool victim;         /* holds what the level above evicts, so that their capacities add */
    bool write_through, no_write_allocate;
    Rate bandwidth;               /* to and from the level above; no pattern is faster than its measured figures */
    Rate patterns[PATTERN_COUNT]; /* what each loop was measured at */
    Figure latency_seconds;       /* of a load that depends on the one before */
    Figure joules_per_byte;
} Level;

/* A memory that an array can be placed in, in place of the last level. */
typedef struct {
    const char *name;
    Figure bytes;
    Rate bandwidth;
    bool read_only;
    bool uncached; /* its accesses pass the caches by, as those to tightly coupled memory do */
    Figure joules_per_byte;
} Region;

typedef struct {
    const char *key, *reference;
} TargetSource;

typedef struct Target Target;
struct Target {
    const char *name;
    const char *description;  /* may be NULL */
    const char *file;         /* where it was read from; NULL if it is built in or estimated */
    const char *machine;      /* the processor that a probe measured; NULL if it is not a probe's result */
    const char *processor;    /* its names for `-march` or `-mcpu`, best first and separated by spaces; or NULL */
    const char *architecture; /* `x86_64` or `aarch64`; or NULL */
    DeviceKind kind;
    bool is_host;   /* it is the machine that Rafter runs on */
    bool estimated; /* the host before any probe: its speeds are guesses, and reports must say so */

    Figure cores; /* always known */
    Figure clock_hz;
    Core core;
    GpuFigures gpu;
    const Target *defaults; /* only `core` and `gpu`: typical figures for this kind of machine. hwdb sets it */
    Arithmetic arithmetic[UNIT_COUNT][PRECISION_COUNT];
    bool emulated[PRECISION_COUNT]; /* done in software; its scalar figures, if any, are the library's */
    Figure matrix_tile;             /* the side of the square that a matrix unit works on */
    Figure sparse_speedup;          /* of the matrix units, with 2:4 sparsity */
    Figure launch_seconds;          /* to start one nest on a device, or to fork and join all the cores of a CPU */

    VEC(Level) levels; /* nearest the core first; at least one */
    VEC(Region) regions;
    Figure numa_domains;
    Figure remote_bandwidth; /* that the cores of one domain get from another's memory */
    Figure watts;            /* rated power */

    VEC(TargetSource) sources;
    StringList notes; /* caveats, in words */
};

#define UNKNOWN_FIGURE ((Figure){.value = NAN})
static inline bool figure_known(Figure figure) { return !isnan(figure.value); }
static inline double figure_or(Figure figure, double fallback) {
    return figure_known(figure) ? figure.value : fallback;
}

/* The value of a member of Core: the target's own, or else the default for its kind, or else NaN. */
#define CORE_FIGURE(target, member) figure_or((target)->core.member, (target)->defaults->core.member.value)
/* The same for a member of GpuFigures. */
#define GPU_FIGURE(target, member) figure_or((target)->gpu.member, (target)->defaults->gpu.member.value)

/* The whole device's roof: the kind asked for, or the other if that is unknown. */
static inline Figure rate_roof(const Rate *rate, bool nominal) {
    return figure_known(rate->nominal) && (nominal || !figure_known(rate->measured)) ? rate->nominal : rate->measured;
}

/* With every figure unknown. */
Rate rate_blank(void);
Target *target_new(Arena *arena);
Level level_blank(void);
Region region_blank(void);

static inline const Level *target_main_memory(const Target *target) { return &VEC_LAST(target->levels); }
/* Ignores case. NULL if there is none. */
const Region *target_region(const Target *target, const char *name);
/* The elements that one instruction of a scalar or vector unit works on; NaN if that is unknown. */
double target_lanes(const Target *target, Unit unit, Precision precision);
/* The highest peak of any unit in one precision; unknown if the target lacks that precision. */
Figure target_best_peak(const Target *target, Precision precision, bool nominal);
/* The intensity at which a peak meets main memory's roof; NaN if either is unknown. */
double target_ridge(const Target *target, Unit unit, Precision precision, bool nominal);

/* As target files spell them. */
const char *basis_name(Basis basis);
const char *device_kind_name(DeviceKind kind);
const char *level_kind_name(LevelKind kind);
const char *unit_name(Unit unit);
const char *instruction_name(Instruction instruction);
const char *pattern_name(Pattern pattern);
