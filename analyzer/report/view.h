/* view.h: how the user wants a report shown. Zeroed, it is plain text with no working. */
#pragma once

#include "analyzer/import/measured.h"
#include "analyzer/system/terminal.h"

/* Pictures take the last two alike. Any but the first needs a report with a profile. */
typedef enum { PROFILE_HIDDEN, PROFILE_FIRST, PROFILE_ALONE } ProfileView;

typedef struct {
    Terminal terminal;
    bool explain;
    bool in_full;    /* each function gets its own section, however many there are */
    const char *per; /* as for --per, or NULL */
    bool energy;     /* pictures include the energy roofline */
    ProfileView profile;
    MeasuredList measured;
} View;
