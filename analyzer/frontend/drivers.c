#include "analyzer/frontend/drivers.h"

#include "analyzer/frontend/clang/clang.h"
#include "analyzer/frontend/driver/arguments.h"
#include "analyzer/frontend/flang/flang.h"
#include "models/base/text.h"

#include <string.h>

static const Driver *const drivers[] = {&clang_c_driver,   &clang_cpp_driver,    &clang_cuda_driver,
                                        &clang_hip_driver, &clang_opencl_driver, &flang_driver};

const Driver *driver_for_file(const char *path, const char *compiler) {
    for (size_t k = 0; k < COUNT_OF(drivers); k++)
        if (drivers[k]->takes(path, compiler))
            return drivers[k];
    return NULL;
}

const Driver *driver_for_language(const char *language) {
    for (size_t k = 0; k < COUNT_OF(drivers); k++)
        if (argument_matches(language, drivers[k]->spellings))
            return drivers[k];
    return NULL;
}

const Driver *driver_for_editor(const char *editor_id) {
    for (size_t k = 0; k < COUNT_OF(drivers); k++)
        if (text_equal(editor_id, drivers[k]->editor_id))
            return drivers[k];
    return NULL;
}

bool driver_is_header(const char *path) {
    const Driver *driver = driver_for_file(path, NULL);
    return driver && argument_matches(path, driver->headers);
}

bool driver_is_source(const char *path) {
    const Driver *driver = driver_for_file(path, NULL);
    return driver && !driver->is_device && !driver_is_header(path);
}

bool driver_is_for_device(const char *path) {
    const Driver *driver = driver_for_file(path, NULL);
    return driver && driver->is_device && !driver_is_header(path);
}

bool driver_refuse(Arena *arena, const char *path, Error *err) {
    StringList names = {0}, flags = {0};
    for (size_t k = 0; k < COUNT_OF(drivers); k++) {
        VEC_PUSH(arena, names, drivers[k]->name);
        VEC_PUSH(arena, flags,
                 arena_printf(arena, "`-- -x %.*s`", (int)strcspn(drivers[k]->spellings, " *"), drivers[k]->spellings));
    }
    error_set(err, (SourceLoc){.file = path}, "this does not look like a %s file", strings_join(arena, &names, " or "));
    return error_remedy(err, "if it is one, add %s", strings_join(arena, &flags, " or "));
}
