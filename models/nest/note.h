/* note.h: something to tell the user. Its code and subject say what it means; its message is only ever shown. */
#pragma once

#include "models/base/error.h"
#include "models/base/vec.h"

typedef enum {
    NOTE_REMARK,  /* worth knowing; the result is still derived */
    NOTE_ASSUMED, /* makes the result `assumed` */
    NOTE_OMITTED, /* makes the result `incomplete`: unknown work and unknown effects stand here */
} NoteKind;

/* Where a code has a subject, its comment names it. */
typedef enum {
    NOTE_RESTORED, /* read from a file of results, which keeps the kind alone */

    /* Of the source: */
    NOTE_UNKNOWN_CALL,    /* the callee, if it is known */
    NOTE_CALL_DEFERRED,   /* the callee, which is past the budget; */
    NOTE_CALL_SUMMARISED, /* the same, once a report on it has been added */
    NOTE_UNKNOWN_INSTRUCTION,
    NOTE_UNKNOWN_POINTER,
    NOTE_IRREDUCIBLE_LOOP,
    NOTE_NOT_EXTRACTED, /* the function that is past the extractor's limits, or has no code */
    NOTE_NOT_NULL,      /* the array, if null would only skip code; */
    NOTE_NULL_DIVERTS,  /* if it would run other code; */
    NOTE_NULL_DECIDES,  /* if it could give an integer another value */
    NOTE_BLOCK_ASSUMED, /* whether an allocation gets memory that was used before */
    NOTE_PATH_ASSUMED,  /* a throw, or the growth of a container, is taken not to happen */
    NOTE_CALL_ASSUMED,  /* the library function whose effects are partly guessed */
    NOTE_FLAG_DROPPED,  /* the compiler flag that could change what the code means */
    NOTE_PRAGMA_UNKNOWN,
    NOTE_PRAGMA_IGNORED,
    NOTE_PRAGMA_ASSUMED,
    NOTE_NOT_OFFLOADED, /* a pragma for a device is passed over */
    NOTE_SETTING_UNUSED,
    NOTE_LAYOUT_TAKEN,   /* what is taken of arrays that come with a descriptor */
    NOTE_MODE_SET,       /* the rounding of reals, or the like, changes here */
    NOTE_SIZE_DECIDES,   /* the size; it is not shown, but brings in the note that the size is assumed */
    NOTE_COMMUNICATION,  /* the MPI routine; it is listed in the report, and not shown as a note */
    NOTE_COPY_TO_DEVICE, /* the array or the routine; these two are costed, and not shown as notes */
    NOTE_COPY_TO_HOST,

    /* Of the values that nobody gave: */
    NOTE_SIZE_ASSUMED, /* the size */
    NOTE_TRIPS_ASSUMED,
    NOTE_BRANCH_ASSUMED,
    NOTE_INDEX_ASSUMED,
    NOTE_RECORDED,     /* they are those of a recorded run */
    NOTE_NAME_GUESSED, /* the name that a guess was made from */

    /* Of counting at given sizes: */
    NOTE_OUT_OF_BOUNDS,
    NOTE_OVERFLOW,
    NOTE_ENDLESS_LOOP,
    NOTE_VALUE_NOT_MODELLED,
    NOTE_NOT_AFFINE,
    NOTE_PAST_LIMIT,
    NOTE_COARSE, /* past a budget, a cheaper method stood in */

    /* Of the target: */
    NOTE_PRECISION_LACKING, /* the precision */
    NOTE_DOES_NOT_FIT,      /* data or a tile is too large for its memory, or may not be written there */
    NOTE_TARGET_CAVEAT,     /* a figure that is not known, what is not modelled */
    NOTE_LAUNCH_FAILS,      /* a kernel cannot run as it is launched */
    NOTE_KERNEL_OMITTED,    /* something that a kernel or its host does is not modelled */
    NOTE_KERNEL_ASSUMED,    /* a figure of a kernel is guessed, or sampled and could be far off */
    NOTE_VERDICT_VARIES,    /* with the assumed sizes */

    /* Of rewrites and findings: */
    NOTE_STEPS_FAILED,
    NOTE_STEP_EFFECT,   /* what a step relies on, or what else it changes */
    NOTE_STEP_OBSTACLE, /* the dependence that forbids a step, or what could not be proved */
    NOTE_EVIDENCE,      /* for a finding, or a further remedy */
} NoteCode;

/* As a node, it applies to the loops around it if it is ever reached. */
typedef struct {
    NoteCode code;
    NoteKind kind;
    SourceLoc loc;
    const char *subject; /* or NULL */
    const char *message;
    const char *remedy; /* the flag or comment that settles it, or NULL */
} Note;
typedef VEC(Note) NoteList;

/* The kind follows from the code. Borrows the texts. */
Note note_new(NoteCode code, SourceLoc loc, const char *message, const char *remedy);
Note note_about(NoteCode code, const char *subject, SourceLoc loc, const char *message, const char *remedy);
