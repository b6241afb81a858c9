/* Finds a target's text, and follows `extends`. */
#include "hwdb/hwdb.h"

#include "hwdb/builtin.h"
#include "hwdb/host/host.h"
#include "hwdb/read/defaults.h"
#include "hwdb/read/reader.h"
#include "models/base/map.h"
#include "models/base/text.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum { LONGEST_CHAIN = 16 };

static const char *const extensions[] = {".yaml", ".yml"};

/* The file that asks for a target, and those that asked for it in turn. */
typedef struct TargetRequest {
    const struct TargetRequest *outer;
    const char *file; /* NULL for a built-in target */
    SourceLoc loc;    /* of its `extends` */
    int depth;
} TargetRequest;

static Target *load(Arena *arena, const char *spec, const TargetRequest *request, Error *err);

/* The length of `name` less its .yaml or .yml; all of it if it has neither. */
static size_t stem_length(const char *name) {
    size_t length = strlen(name);
    for (size_t k = 0; k < COUNT_OF(extensions); k++) {
        size_t extension = strlen(extensions[k]);
        if (length > extension && strcasecmp(name + length - extension, extensions[k]) == 0)
            return length - extension;
    }
    return length;
}

bool hwdb_is_path(const char *spec) { return strchr(spec, '/') || spec[stem_length(spec)]; }

/* $XDG_CONFIG_HOME/rafter/targets, or the same under ~/.config. It need not exist. NULL if there is no home. */
static const char *hwdb_user_directory(Arena *arena) {
    const char *config = getenv("XDG_CONFIG_HOME"), *home = getenv("HOME");
    if (config && config[0] == '/')
        return arena_printf(arena, "%s/rafter/targets", config);
    return home && *home ? arena_printf(arena, "%s/.config/rafter/targets", home) : NULL;
}

/* NULL if the user has no file for this name. */
static const char *user_file(Arena *arena, const char *name) {
    const char *directory = hwdb_user_directory(arena);
    for (size_t k = 0; directory && k < COUNT_OF(extensions); k++) {
        const char *path = arena_printf(arena, "%s/%s%s", directory, name, extensions[k]);
        if (access(path, F_OK) == 0)
            return path;
    }
    return NULL;
}

StringList hwdb_names(Arena *arena) {
    StringList names = {0};
    VEC_PUSH(arena, names, "host");
    for (const BuiltinTarget *builtin = builtin_targets; builtin->name; builtin++)
        VEC_PUSH(arena, names, builtin->name);
    const char *path = hwdb_user_directory(arena);
    DIR *directory = path ? opendir(path) : NULL;
    for (const struct dirent *entry; directory && (entry = readdir(directory));) {
        const char *name = arena_strndup(arena, entry->d_name, stem_length(entry->d_name));
        if (name[0] != '.' && !strings_contain(&names, name) && user_file(arena, name))
            VEC_PUSH(arena, names, name);
    }
    if (directory)
        closedir(directory);
    strings_sort(&names);
    return names;
}

static const char *file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static Target *load_base(Arena *arena, const YamlNode *extends, const char *file, const TargetRequest *outer,
                         Error *err) {
    TargetRequest request = {outer, file, extends->loc, outer ? outer->depth + 1 : 1};
    const char *spec;
    if (!reader_text((TargetReader){.arena = arena, .err = err}, extends, "`extends`", &spec))
        return NULL;
    if (request.depth > LONGEST_CHAIN) {
        error_set(err, extends->loc, "`extends` goes round in a circle, or through more than %d files", LONGEST_CHAIN);
        error_remedy(err, "make the chain end at a target that extends nothing");
        return NULL;
    }
    if (file && hwdb_is_path(spec) && spec[0] != '/')
        spec = arena_printf(arena, "%.*s%s", (int)(file_name(file) - file), file, spec);
    Target *base = load(arena, spec, &request, err);
    if (base) {
        base->description = arena_printf(arena, "based on %s", base->name);
        base->machine = NULL;
    }
    return base;
}

/* `root` may be NULL, with `err` set. `file` is NULL for a built-in target. */
static Target *build(Arena *arena, const YamlNode *root, const char *file, const TargetRequest *request, Error *err) {
    if (!root || !reader_check_root(arena, root, err))
        return NULL;
    const YamlNode *extends = yaml_get(root, "extends");
    Target *target = extends ? load_base(arena, extends, file, request, err) : target_new(arena);
    if (!target)
        return NULL;
    const char *name = file_name(root->loc.file);
    target->name = arena_strndup(arena, name, stem_length(name));
    target->file = file ? root->loc.file : NULL;
    if (!reader_apply(arena, root, target, err))
        return NULL;
    defaults_attach(arena, target);
    target->is_host = target->machine && text_equal(target->machine, host_identity(arena));
    return target;
}

static Target *load_file(Arena *arena, const char *path, const TargetRequest *request, Error *err) {
    const YamlNode *root = yaml_read_file(arena, path, err);
    if (!root && !err->line && request) {
        Error cause = *err;
        error_set(err, request->loc, "%s: %s", path, cause.message);
        error_remedy(err, "%s", cause.remedy);
    }
    return build(arena, root, path, request, err);
}

/* A user's file that takes the name of the target that it extends means the one that it hides. */
static bool is_being_read(const char *path, const TargetRequest *request) {
    for (; request; request = request->outer)
        if (text_equal(path, request->file))
            return true;
    return false;
}

static const char *own_host_name(Arena *arena) {
    uint64_t hash = 0;
    for (const char *at = host_identity(arena); *at; at++)
        hash = hash_mix(hash, (unsigned char)*at);
    return arena_printf(arena, "host-%08x", (unsigned)hash);
}

static bool is_of_another_machine(Arena *arena, const char *path) {
    Error ignored;
    const YamlNode *machine = yaml_get(yaml_read_file(arena, path, &ignored), "machine");
    return machine && !text_equal(machine->text, host_identity(arena));
}

const char *hwdb_host_file(Arena *arena) {
    const char *directory = hwdb_user_directory(arena);
    if (!directory)
        return NULL;
    const char *own = own_host_name(arena), *common = user_file(arena, "host");
    if (user_file(arena, own) || (common && is_of_another_machine(arena, common)))
        return arena_printf(arena, "%s/%s.yaml", directory, own);
    return common ? common : arena_printf(arena, "%s/host.yaml", directory);
}

static Target *load_host(Arena *arena, const TargetRequest *request, Error *err) {
    const char *path = hwdb_host_file(arena);
    if (!path || access(path, F_OK) != 0 || is_being_read(path, request))
        return host_estimate(arena, err);
    Target *target = load_file(arena, path, request, err);
    if (target)
        target->is_host = true;
    return target;
}

static Target *unknown_name(Arena *arena, const char *name, const TargetRequest *request, Error *err) {
    StringList names = hwdb_names(arena);
    error_set(err, request ? request->loc : NO_LOC, "unknown target `%.200s`", name);
    if (*name && access(name, F_OK) == 0)
        error_remedy(err, "write `./%s` for the file of that name", name);
    else if (!text_equal(hwdb_matching(arena, name).items[0], name))
        error_remedy(err, "only `rafter compare` takes several targets at once");
    else
        error_remedy(err, "the nearest are %s; `rafter targets list` shows them all",
                     strings_nearest(arena, &names, name, 3));
    return NULL;
}

static Target *load(Arena *arena, const char *spec, const TargetRequest *request, Error *err) {
    if (hwdb_is_path(spec))
        return load_file(arena, spec, request, err);
    if (strcasecmp(spec, "host") == 0)
        return load_host(arena, request, err);
    const BuiltinTarget *builtin = builtin_targets;
    while (builtin->name && strcasecmp(builtin->name, spec) != 0)
        builtin++;
    /* A built-in target stays what it is, whatever the user has put in place of the one that it extends. */
    const char *path = request && !request->file ? NULL : user_file(arena, spec);
    if (path && !(builtin->name && is_being_read(path, request)))
        return load_file(arena, path, request, err);
    if (!builtin->name)
        return unknown_name(arena, spec, request, err);
    const char *file = arena_printf(arena, "%s.yaml", builtin->name);
    return build(arena, yaml_read_text(arena, file, (const char *)builtin->text, builtin->length, err), NULL, request,
                 err);
}

const Target *hwdb_load(Arena *arena, const char *spec, Error *err) {
    return load(arena, spec ? spec : "host", NULL, err);
}

const Target *hwdb_parse(Arena *arena, const char *file, const char *text, size_t length, Error *err) {
    return build(arena, yaml_read_text(arena, file, text, length, err), file, NULL, err);
}

static bool is_meant(Arena *arena, const char *spec, const char *name) {
    for (DeviceKind kind = 0; kind < DEVICE_KIND_COUNT; kind++)
        if (text_equal(spec, device_kind_name(kind))) {
            const Target *target = hwdb_load(arena, name, &(Error){0});
            return !target || target->kind == kind; /* a bad file is reported when it is used */
        }
    return text_equal(spec, "all") || fnmatch(spec, name, 0) == 0;
}

StringList hwdb_matching(Arena *arena, const char *spec) {
    StringList names = hwdb_names(arena), found = {0};
    if (!hwdb_is_path(spec) && !strings_contain(&names, spec))
        VEC_EACH (name, names)
            if (!text_equal(*name, "host") && is_meant(arena, spec, *name))
                VEC_PUSH(arena, found, *name);
    if (!found.count)
        VEC_PUSH(arena, found, spec);
    return found;
}
