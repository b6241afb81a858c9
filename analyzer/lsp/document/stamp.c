#include "analyzer/lsp/document/stamp.h"

#include "models/base/arena.h"
#include "models/base/random.h"

#include <sys/stat.h>

uint64_t stamp_file(uint64_t earlier, const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        status = (struct stat){0};
    uint64_t parts[] = {status.st_ino, (uint64_t)status.st_size, (uint64_t)status.st_ctim.tv_sec,
                        (uint64_t)status.st_ctim.tv_nsec};
    Random mixer = {earlier};
    for (size_t k = 0; k < COUNT_OF(parts); k++)
        mixer.state = random_next(&mixer) ^ parts[k];
    return mixer.state;
}
