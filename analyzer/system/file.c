#include "analyzer/system/file.h"

#include "models/base/quantity.h"
#include "models/base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LISTED = 5000, READ_BYTES = 16384, OPEN_FOLDERS = 16 };

StringList folder_list(Arena *arena, const char *folder, bool with_folders) {
    StringList names = {0};
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort);
    for (int k = 0; k < count; k++) {
        if (entries[k]->d_name[0] != '.' && (with_folders || entries[k]->d_type != DT_DIR) && names.count < MOST_LISTED)
            VEC_PUSH(arena, names, path_join(arena, folder, arena_strdup(arena, entries[k]->d_name)));
        free(entries[k]);
    }
    free(entries);
    return names;
}

static bool cannot_read(Arena *arena, const char *path, int cause, Error *err) {
    error_set(err, (SourceLoc){.file = path}, "cannot read this file: %s", strerror(cause));
    if (cause == EISDIR)
        return error_remedy(err, "name the files in it");
    if (cause != ENOENT)
        return error_remedy(err, "check its path and permissions");
    const char *folder = path_folder(arena, path);
    if (!file_is_folder(folder))
        return error_remedy(err, "check the path: there is no folder `%s`", folder);
    StringList neighbours = folder_list(arena, folder, false);
    if (!neighbours.count)
        return error_remedy(err, "check the path: `%s` holds no files", folder);
    return error_remedy(err, "the nearest names are %s", strings_nearest(arena, &neighbours, path, 3));
}

bool file_read(Arena *arena, const char *path, size_t most_bytes, Bytes *content, Error *err) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return cannot_read(arena, path, errno, err);
    struct stat status;
    bool too_large = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) && (size_t)status.st_size > most_bytes;
    Text text = {.arena = arena};
    int cause = 0;
    while (!too_large && !cause) {
        char block[READ_BYTES];
        ssize_t count = read(descriptor, block, sizeof block);
        if (count == 0)
            break;
        if (count > 0)
            text_append(&text, block, (size_t)count);
        else if (errno != EINTR)
            cause = errno;
        too_large = text.length > most_bytes;
    }
    close(descriptor);
    if (cause)
        return cannot_read(arena, path, cause, err);
    if (too_large) {
        error_set(err, (SourceLoc){.file = path}, "this file is larger than the limit of %s",
                  quantity_bytes((double)most_bytes).text);
        return error_remedy(err, "check that it is the right file, or split it");
    }
    *content = (Bytes){text_string(&text), text.length};
    return true;
}

bool file_exists(const char *path) { return access(path, F_OK) == 0; }

bool file_is_ordinary(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool file_is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool file_same(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool folder_make(Arena *arena, const char *path, Error *err) {
    if (file_is_folder(path))
        return true;
    const char *parent = path_folder(arena, path);
    if (!text_equal(parent, path) && !folder_make(arena, parent, err))
        return false;
    if (mkdir(path, 0777) == 0)
        return true;
    int cause = errno;
    return file_is_folder(path) ||
           error_set(err, (SourceLoc){.file = path}, "cannot make this folder: %s", strerror(cause));
}

const char *folder_make_scratch(Arena *arena, Error *err) {
    const char *parent = getenv("TMPDIR");
    if (!parent || !*parent)
        parent = "/tmp";
    const char *folder = mkdtemp(arena_printf(arena, "%s/rafter-XXXXXX", parent));
    if (!folder) {
        error_set(err, (SourceLoc){.file = parent}, "cannot make a scratch folder here: %s", strerror(errno));
        error_remedy(err, "set TMPDIR to a folder that you can write to");
    }
    return folder;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

void folder_remove_scratch(const char *path) { nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS); }

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_folder(Arena *arena, const char *path) {
    const char *slash = strrchr(path, '/');
    if (!slash)
        return ".";
    return slash == path ? "/" : arena_strndup(arena, path, (size_t)(slash - path));
}

const char *path_join(Arena *arena, const char *folder, const char *name) {
    if (name[0] == '/' || !folder || text_equal(folder, "."))
        return name;
    return arena_printf(arena, "%s%s%s", folder, text_ends_with(folder, "/") ? "" : "/", name);
}

const char *path_absolute(Arena *arena, const char *path) {
    char resolved[PATH_MAX];
    if (realpath(path, resolved))
        return arena_strdup(arena, resolved);
    return getcwd(resolved, sizeof resolved) ? path_join(arena, resolved, path) : path;
}

const char *path_relative(Arena *arena, const char *folder, const char *path) {
    Text way = {.arena = arena};
    path = path_absolute(arena, path);
    for (folder = path_absolute(arena, folder); folder[0] == '/' && folder[1]; folder = path_folder(arena, folder)) {
        if (text_starts_with(path, folder) && path[strlen(folder)] == '/')
            return arena_printf(arena, "%s%s", text_string(&way), path + strlen(folder) + 1);
        text_printf(&way, "../");
    }
    return arena_printf(arena, "%s%s", text_string(&way), path + 1);
}
