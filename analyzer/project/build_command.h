/* build_command.h: what a compiler's command line compiles, and with which flags. */
#pragma once

#include "analyzer/frontend/frontend.h"

typedef struct {
    const char *compiler; /* after any launcher, such as ccache; NULL if there is none */
    StringList flags;     /* all that follow it, in GCC's spelling */
    StringList sources;   /* the C, C++ and Fortran files that it compiles */
    StringList skipped;   /* those in CUDA and the like */
    StringList kernels;   /* those of `skipped` that can be analysed for a GPU */
    const char *output;   /* what follows `-o`; or NULL */
    bool makes_code;      /* it does more than preprocess, list dependencies or check syntax */
} BuildCommand;

/* `folder` is where the command runs, or NULL. */
BuildCommand build_command_read(Arena *arena, const StringList *words, const char *folder);

/* `words` with the content of each readable `@FILE` in its place. Only for a command that the user runs anyway. */
StringList build_command_expand(Arena *arena, const StringList *words);
