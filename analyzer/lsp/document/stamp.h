/* stamp.h: a number that changes when a file does. A missing file has one too, so that making it is noticed. */
#pragma once

#include <stdint.h>

/* `earlier` is 0, or the stamp of other files that this one is to cover as well. */
uint64_t stamp_file(uint64_t earlier, const char *path);
