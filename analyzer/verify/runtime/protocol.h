/* protocol.h: what passes between `rafter verify` and the recorder that is linked into the program under test.
 *
 * The variable RAFTER_RUN names a folder. Its file `orders` holds an Orders and then the slots. The recorder sends
 * accesses down a pipe while the function runs, and when it returns writes `outcome`: an Outcome, the value of each
 * slot, and the counters. */
#pragma once

#include <stdint.h>

#define RUN_FOLDER_VARIABLE "RAFTER_RUN"

enum { RUN_MAX_ARGUMENTS = 256, RUN_ARGUMENT_BYTES = 8 };

typedef struct {
    int64_t trace_descriptor; /* -1 for a timed run */
    int64_t slot_count, counter_count;
    int64_t may_repeat; /* calling the function again does the same work */
} Orders;

/* Slots describe the function's inputs. On generated arguments the recorder builds them, in order. Under the user's
 * `main` it only follows the pointers, to read the integers. */
typedef enum {
    SLOT_ARGUMENTS, /* the block of the arguments, RUN_ARGUMENT_BYTES each */
    SLOT_GLOBAL,    /* the block of global number `value`, from `other` bytes into it */
    SLOT_BLOCK,   /* a new block of `value` bytes, with `other` more before it; its address goes to the place, if any */
    SLOT_INTEGER, /* `value`, in `bytes` bytes; with `other`, it is read again when the function returns */
    SLOT_POINTER, /* the address `value` bytes into block `other`, and `step` further on in each repetition */
    SLOT_RAMP,    /* the integers 0, step, 2 step, ..., with `step` in 1024ths */
    SLOT_INDICES, /* random integers from 0 to value - 1 */
    SLOT_REALS,   /* random numbers from 0.5 to 1.5, or from -1 to 1 if `value` is not 0 */
} SlotKind;

typedef struct {
    int64_t kind;
    int64_t parent, offset; /* its place: a slot that is a block, or -1, and the bytes into it */
    int64_t count, stride;  /* of its repetitions there */
    int64_t bytes, value, other, step;
} Slot;

typedef enum { EVENT_READ, EVENT_WRITE, EVENT_STREAM, EVENT_KIND_COUNT } EventKind;

/* A Fortran array as Flang passes it: the standard's `CFI_cdesc_t`. Strides are in bytes. */
enum { RUN_MAX_RANK = 15, RUN_FIRST_DERIVED_TYPE = 41 };
typedef struct {
    const char *base;
    int64_t element_bytes;
    int32_t version;
    uint8_t rank, type, attribute, extra;
    struct {
        int64_t lower, extent, stride;
    } dimensions[RUN_MAX_RANK];
} RunDescriptor;

typedef struct {
    uint64_t address;
    uint32_t bytes;
    uint32_t tag; /* EVENT_KIND_COUNT * the row that is charged + an EventKind */
} Event;

typedef struct {
    double seconds; /* of the quickest call */
    int64_t calls;
    int64_t changed_integers; /* of those that are read again */
} Outcome;

#define SLOT_NOT_READ INT64_MIN
