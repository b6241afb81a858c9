/* kernel.h: what the extractor does for a GPU kernel, whose body it runs as one thread of a launch. */
#pragma once

#include "analyzer/frontend/extract/extractor.h"
#include "models/nest/launch.h"

/* The launch that is being run. */
struct RunningKernel {
    const Expr *extents[LAUNCH_SHARED], *indices[LAUNCH_SHARED]; /* by LaunchPart */
    uint32_t grid_loops;                                         /* as in Value.varies */
    Object *dynamic_shared;
    bool has_host; /* which may have written to any global */
};

/* kernel.c */

/* Runs the current frame, whose parameters are set, in a launch over new sizes. */
void kernel_run(Extractor *ex);
/* Runs `function` on the arguments of `call`, in a launch with these parts. */
void kernel_launch(Extractor *ex, const IrFunction *function, const Expr *const parts[LAUNCH_PART_COUNT],
                   const KnownCall *call);
/* Gives the new object of a global its space. Returns the object to use, since all dynamic shared arrays are one. */
Object *kernel_place_global(Extractor *ex, Object *object);
/* The thread's number in its warp. */
const Expr *kernel_lane(Extractor *ex);
/* Whether other threads may write to it, so that what this thread stores there is not followed. */
static inline bool kernel_shares(const Extractor *ex, const Object *object) {
    return ex->kernel && (object->array->space == SPACE_GLOBAL || object->array->space == SPACE_SHARED);
}
/* Whether storing `value` here sets a shared integer for the whole block: its first thread does so, and any other that
 * does stores the same. */
bool kernel_agrees(Extractor *ex, const Object *object, Value value);

/* device.c: the functions of a device that are known by name. The first returns false for any other. */

bool call_device(Extractor *ex, KnownCall *call);
/* Returns what was there before. */
Value device_atomic(Extractor *ex, OpClass op_class, Value address, const IrType *type, Value operand);
/* A barrier or a shuffle of the call's arguments. */
void device_exchange(Extractor *ex, KnownCall *call, MoveKind kind);

/* opencl.c: OpenCL's built-in functions; false for any other. */
bool call_opencl(Extractor *ex, KnownCall *call);

/* host.c: the host's calls of the runtime. The first returns false for any other function. */

bool call_host(Extractor *ex, KnownCall *call);
/* `address` is the host's. Either expression may be NULL. For a parameter that a pragma copies whole, `bytes` is
 * EXPR_UNKNOWN, and the source's declaration settles it later. */
void host_emit_copy(Extractor *ex, NoteCode direction, const Expr *address, const Expr *bytes);

/* defaults.c */

/* In the finished nest of a kernel that has a stub, sets the defaults of its launch and of its arguments. */
void defaults_take_from_host(Extractor *ex, Launch *launch);
/* In a survey, the host makes its `next_launch`. */
void defaults_observe(Extractor *ex, const IrFunction *kernel, const Value *args);

/* ptx.c: inline assembly; false unless all of it is understood. */
bool call_ptx(Extractor *ex, KnownCall *call, const char *text);

/* widths.c: merges and splits accesses into those that a thread makes: as wide as their alignment, up to 16 bytes. */
void widths_settle(Extractor *ex, NodeList *nodes);
