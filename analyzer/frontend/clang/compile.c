#include "analyzer/frontend/clang/compile.h"

#include "analyzer/frontend/clang/clang.h"
#include "analyzer/frontend/clang/diagnosis.h"
#include "analyzer/frontend/clang/stand_ins.h"
#include "analyzer/frontend/source/index_format.h"
#include "analyzer/system/module.h"
#include "models/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <llvm/Config/llvm-config.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const size_t most_memory_bytes = (size_t)8 << 30, most_output_bytes = (size_t)1 << 30;

/* Warnings are off, also those that Clang makes errors and GCC does not. */
static const char *const always[] = {"--no-default-config",    "-fno-crash-diagnostics", "-Wno-everything",
                                     "-fno-color-diagnostics", "-fmessage-length=0",     "-ferror-limit=5"};

/* Code as written: no pass has run, and no flag has changed what an operation is. -O1 makes Clang emit the bodies of
 * `inline` functions; the indexer gets it too, since it defines __OPTIMIZE__. */
static const char *const as_written[] = {"-O1",
                                         "-U_FORTIFY_SOURCE",
                                         "-fno-fast-math",
                                         "-ffp-contract=on",
                                         "-fno-math-errno",
                                         "-fno-openmp",
                                         "-Xclang",
                                         "-ffloat16-excess-precision=none",
                                         "-Xclang",
                                         "-fbfloat16-excess-precision=none"};

static const char *const to_bitcode[] = {"-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c", "-o", "-"};

static const char *const for_import[] = {"-Xclang",
                                         "-disable-lifetime-markers",
                                         "-g",
                                         "-gcolumn-info",
#if LLVM_VERSION_MAJOR >= 22 /* all that a macro expands to is at its name, as before and as the index expects */
                                         "-Xclang",
                                         "-debug-info-macro-expansion-loc",
#endif
                                         "-fstandalone-debug",
                                         "-fdebug-compilation-dir=.",
                                         "-fdebug-prefix-map=./=",
                                         "-fno-discard-value-names"};

/* Where it is installed, where it is built, and where the tests find it. */
static const char *helper_path(Arena *arena, const char *name) {
    static const char *const places[] = {"../libexec/rafter", ".", ".."};
    const char *folder = path_folder(arena, path_absolute(arena, "/proc/self/exe"));
    for (size_t k = 0; k < COUNT_OF(places); k++) {
        const char *path = path_join(arena, path_join(arena, folder, places[k]), name);
        if (file_exists(path))
            return path;
    }
    return path_join(arena, path_join(arena, folder, places[0]), name);
}

static const char *hand_over(Arena *arena, ProcessRequest *request, int descriptor) {
    if (descriptor >= 0)
        VEC_PUSH(arena, request->descriptors, descriptor);
    return arena_printf(arena, "/proc/self/fd/%d", descriptor);
}

/* Clang takes `-x` for a flag, and `@x` for a file of more arguments. It finds a file that is not on disk only under
 * the name that its search for headers tries. */
static const char *as_argument(Arena *arena, const char *path) {
    bool is_bare = path[0] != '/' && !text_starts_with(path, "./");
    return is_bare && (path[0] == '-' || path[0] == '@' || !file_exists(path)) ? arena_printf(arena, "./%s", path)
                                                                               : path;
}

/* The text goes by way of a file in memory, so nothing is left behind however we end. Clang splits the pair of names at
 * the first semicolon; it knows files by inode, so a descriptor can name a file that has one. */
static bool add_replacement(Arena *arena, ProcessRequest *request, const FileText *text, Error *err) {
    int copy = memfd_create("source", MFD_CLOEXEC);
    const char *to = hand_over(arena, request, copy);
    if (copy < 0 || !file_write_descriptor(copy, (Bytes){text->text, text->length}))
        return error_set(err, (SourceLoc){.file = text->path}, "cannot hand the text to Clang: %s", strerror(errno));
    const char *from = strchr(text->path, ';') ? hand_over(arena, request, open(text->path, O_RDONLY | O_CLOEXEC))
                                               : as_argument(arena, text->path);
    const char *words[] = {"-Xclang", "-remap-file", "-Xclang", arena_printf(arena, "%s;%s", from, to)};
    strings_append(arena, &request->words, words, COUNT_OF(words));
    return true;
}

/* The driver refuses a file that is not on disk, and passes a file's bare name on where `@` is special. Such a file is
 * included into an empty one. */
static void add_input(Arena *arena, ProcessRequest *request, const Compilation *compilation) {
    const char *path = as_argument(arena, compilation->path);
    VEC_PUSH(arena, request->words, arena_printf(arena, "-x%s", compilation->driver->language));
    if (file_exists(path) && path_name(path)[0] != '@') {
        VEC_PUSH(arena, request->words, path);
        return;
    }
    const char *words[] = {"-Xclang", "-include", "-Xclang", file_exists(path) ? path : source_plain_path(path),
                           "/dev/null"};
    strings_append(arena, &request->words, words, COUNT_OF(words));
}

static bool run(Arena *arena, ProcessRequest request, const Compilation *compilation, const StringList *more,
                ProcessResult *result, Error *err) {
    *result = (ProcessResult){0};
    request.most_seconds = compilation->timeout_seconds;
    request.most_output_bytes = most_output_bytes;
    request.most_memory_bytes = most_memory_bytes;
#ifdef __SANITIZE_ADDRESS__ /* our helpers then reserve terabytes */
    if (!text_equal(request.words.items[0], clang_program()))
        request.most_memory_bytes = 0;
#endif
    size_t borrowed = request.descriptors.count;
    strings_append(arena, &request.words, always, COUNT_OF(always));
    strings_append(arena, &request.words, compilation->flags.items, compilation->flags.count);
    strings_append(arena, &request.words, more->items, more->count);
    bool ok = true;
    VEC_EACH (text, compilation->replaced)
        ok = ok && add_replacement(arena, &request, text, err);
    add_input(arena, &request, compilation);
    ok = ok && process_run(arena, &request, result, err);
    for (size_t k = borrowed; k < request.descriptors.count; k++)
        close(request.descriptors.items[k]);
    return ok;
}

/* Loading LLVM takes longer than compiling a small file, so the helper's module stands in for it where that is safe. */
static ProcessRequest helper_request(Arena *arena, const char *name, const Compilation *compilation) {
    ProcessRequest request = {0};
    VEC_PUSH(arena, request.words, helper_path(arena, name));
    const char *module = arena_printf(arena, "%s.so", request.words.items[0]);
    bool is_alone = compilation->is_alone;
#ifdef __SANITIZE_ADDRESS__ /* whose allocator may be locked when another thread forks */
    is_alone = false;
#endif
    request.module = (is_alone || process_has_one_thread()) && file_exists(module) ? module : NULL;
    return request;
}

static bool succeeded(const ProcessResult *result) { return result->end == PROCESS_EXITED && result->status == 0; }

/* False if Clang has to do it: rafter-compile is not there, declines, or crashes, as it may in the index alone. */
static bool run_joint(Arena *arena, const Compilation *compilation, const StringList *more, ProcessResult *process,
                      Compiled *result) {
    ProcessRequest request = helper_request(arena, "rafter-compile", compilation);
    int index = compilation->wants_index ? memfd_create("index", MFD_CLOEXEC) : -1;
    const char *index_path = hand_over(arena, &request, index);
    VEC_PUSH(arena, request.words, arena_printf(arena, "%d", index));
    Error err;
    bool is_done = run(arena, request, compilation, more, process, &err) && process->end != PROCESS_SIGNALLED &&
                   (process->end != PROCESS_EXITED || process->status == 0 || process->status == MODULE_BAD_INPUT);
    Bytes written;
    if (is_done && index >= 0 && file_read(arena, index_path, most_output_bytes, &written, &err))
        result->has_index = index_decode(arena, written.bytes, written.length, &result->index);
    if (index >= 0)
        close(index);
    return is_done;
}

bool clang_compile(Arena *arena, const Compilation *compilation, const StringList *optimisation, Compiled *result) {
    StringList more = {0};
    if (optimisation) {
        strings_append(arena, &more, optimisation->items, optimisation->count);
    } else {
        strings_append(arena, &more, as_written, COUNT_OF(as_written));
        strings_append(arena, &more, for_import, COUNT_OF(for_import));
    }
    strings_append(arena, &more, to_bitcode, COUNT_OF(to_bitcode));
    ProcessResult process;
    *result = (Compiled){0};
    Compilation read = compilation->has_stand_ins && !optimisation ? stand_ins_add(arena, compilation) : *compilation;
    ProcessRequest clang = {0};
    VEC_PUSH(arena, clang.words, clang_program());
    if ((optimisation || !run_joint(arena, &read, &more, &process, result)) &&
        !run(arena, clang, &read, &more, &process, &result->error))
        return false;
    if (succeeded(&process)) {
        result->bitcode = process.out;
        return true;
    }
    result->details = diagnose_details(arena, process.err.bytes);
    result->messages = process.end == PROCESS_EXITED ? process.err.bytes : NULL;
    return diagnose_failure(arena, compilation->path, &process, &result->error);
}

bool clang_compile_indexes(Arena *arena) { return file_exists(helper_path(arena, "rafter-compile")); }

bool clang_index(Arena *arena, const Compilation *compilation, SourceSet *sources, Error *err) {
    StringList more = {0};
    strings_append(arena, &more, as_written, COUNT_OF(as_written));
    ProcessResult result;
    ProcessRequest request = helper_request(arena, "rafter-index", compilation);
    const char *program = request.words.items[0];
    SourceLoc file = {.file = compilation->path};
    Compilation read = compilation->has_stand_ins ? stand_ins_add(arena, compilation) : *compilation;
    if (!run(arena, request, &read, &more, &result, err))
        return false;
    if (!succeeded(&result))
        return error_set(err, file, "rafter-index %s", process_describe_end(arena, &result));
    return index_decode(arena, result.out.bytes, result.out.length, sources) ||
           error_set(err, file, "%s belongs to another version of Rafter", program);
}
