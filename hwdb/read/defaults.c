#include "hwdb/read/defaults.h"

#include "hwdb/read/reader.h"

#include <assert.h>

void defaults_attach(Arena *arena, Target *target) {
    Error err;
    TargetReader reader = {.arena = arena, .target = target_new(arena), .err = &err};
    const YamlNode *root =
        yaml_read_text(arena, "defaults.yaml", (const char *)defaults_yaml, defaults_yaml_length, &err);
    const char *sections[] = {device_kind_name(target->kind), target->core.in_order ? "in-order" : NULL};
    for (size_t k = 0; k < COUNT_OF(sections) && sections[k]; k++) {
        const YamlNode *section = yaml_get(root, sections[k]);
        bool ok = section && reader_group(reader, section, sections[k], target_fields, reader.target);
        assert(ok);
        (void)ok;
    }
    target->defaults = reader.target;
}
