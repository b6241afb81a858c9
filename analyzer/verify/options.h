/* options.h: how `rafter verify` and `rafter record` run the code. */
#pragma once

#include "models/base/vec.h"

typedef enum { INPUTS_AUTO, INPUTS_GENERATED, INPUTS_MAIN } VerifyInputs;

/* Zeroed, these are the defaults. */
typedef struct {
    VerifyInputs inputs; /* INPUTS_AUTO: from `main` if the files have one and no flag gives a size */
    StringList program_arguments, link_flags;
    double most_seconds, most_memory_bytes;
} VerifyOptions;
