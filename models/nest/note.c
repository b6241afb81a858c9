#include "models/nest/note.h"

/* A code that is not listed leaves the result incomplete. */
static NoteKind kind_of(NoteCode code) {
    switch (code) {
    case NOTE_PRAGMA_IGNORED:
    case NOTE_SETTING_UNUSED:
    case NOTE_LAYOUT_TAKEN:
    case NOTE_MODE_SET:
    case NOTE_SIZE_DECIDES:
    case NOTE_COMMUNICATION:
    case NOTE_COPY_TO_DEVICE:
    case NOTE_COPY_TO_HOST:
    case NOTE_NAME_GUESSED:
    case NOTE_PRECISION_LACKING:
    case NOTE_DOES_NOT_FIT:
    case NOTE_TARGET_CAVEAT:
    case NOTE_VERDICT_VARIES:
    case NOTE_STEP_EFFECT:
    case NOTE_STEP_OBSTACLE:
    case NOTE_EVIDENCE:
        return NOTE_REMARK;
    case NOTE_UNKNOWN_POINTER:
    case NOTE_NOT_NULL:
    case NOTE_NULL_DIVERTS:
    case NOTE_NULL_DECIDES:
    case NOTE_BLOCK_ASSUMED:
    case NOTE_PATH_ASSUMED:
    case NOTE_CALL_ASSUMED:
    case NOTE_CALL_SUMMARISED:
    case NOTE_FLAG_DROPPED:
    case NOTE_OUT_OF_BOUNDS:
    case NOTE_OVERFLOW:
    case NOTE_PRAGMA_ASSUMED:
    case NOTE_NOT_OFFLOADED:
    case NOTE_SIZE_ASSUMED:
    case NOTE_TRIPS_ASSUMED:
    case NOTE_BRANCH_ASSUMED:
    case NOTE_INDEX_ASSUMED:
    case NOTE_RECORDED:
    case NOTE_VALUE_NOT_MODELLED:
    case NOTE_NOT_AFFINE:
    case NOTE_COARSE:
    case NOTE_KERNEL_ASSUMED:
        return NOTE_ASSUMED;
    default:
        return NOTE_OMITTED;
    }
}

Note note_about(NoteCode code, const char *subject, SourceLoc loc, const char *message, const char *remedy) {
    return (Note){code, kind_of(code), loc, subject, message, remedy};
}

Note note_new(NoteCode code, SourceLoc loc, const char *message, const char *remedy) {
    return note_about(code, NULL, loc, message, remedy);
}
