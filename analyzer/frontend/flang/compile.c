/* compile.c: runs Flang. The scratch folder has the module files, a folder for each run to write in, and a mirror of
 * the file system with the texts that are to be read. */
#include "analyzer/frontend/flang/flang.h"

#include "analyzer/frontend/clang/clang.h"
#include "analyzer/system/interrupt.h"
#include "models/base/parallel.h"
#include "models/base/text.h"

#include <llvm/Config/llvm-config.h>
#include <stdlib.h>
#include <string.h>

static const size_t most_memory_bytes = (size_t)8 << 30, most_output_bytes = (size_t)1 << 30;

enum { MOST_RUNS = 2 };

typedef struct {
    const Compilation *compilation;
    const char *program, *folder, *mirror;
    StringList shared; /* the words that all runs have */
    size_t count;
    StringList actions[MOST_RUNS];
    ProcessResult results[MOST_RUNS];
    Error errors[MOST_RUNS];
    bool started[MOST_RUNS];
    sigset_t held;
} FlangRuns;

/* It lies beside Clang, and was `flang-new` until LLVM 20. */
static const char *find_program(Arena *arena, const char *path, Error *err) {
    const char *chosen = getenv("RAFTER_FLANG");
    const char *program = chosen && *chosen ? chosen
                                            : path_join(arena, path_folder(arena, clang_program()),
                                                        LLVM_VERSION_MAJOR < 20 ? "flang-new" : "flang");
    if (file_exists(program))
        return path_join(arena, path_absolute(arena, path_folder(arena, program)), path_name(program));
    error_set(err, (SourceLoc){.file = path}, "Fortran needs Flang %d, and there is no %s", LLVM_VERSION_MAJOR,
              program);
    error_remedy(err, "install the package flang-%d", LLVM_VERSION_MAJOR);
    return NULL;
}

void flang_add_libraries(Arena *arena, StringList *flags) {
    const char *program = find_program(arena, NULL, &(Error){0});
    const char *folder = path_folder(arena, path_absolute(arena, program ? program : clang_program()));
    VEC_PUSH(arena, *flags, arena_printf(arena, "-L%s/../lib", folder));
    if (LLVM_VERSION_MAJOR < 21) {
        strings_append(arena, flags, (const char *[]){"-lFortranRuntime", "-lFortranDecimal"}, 2);
        return;
    }
    VEC_PUSH(arena, *flags, "-lflang_rt.runtime"); /* Clang searches the folder of its own runtimes, where this is */
}

/* To Flang a carriage return alone ends no line. */
static bool write_text(Arena *arena, const char *path, const char *text, size_t length, Error *err) {
    char *copy = arena_copy(arena, text, length);
    for (size_t at = 0; at < length; at++)
        if (text[at] == '\r' && (at + 1 == length || text[at + 1] != '\n'))
            copy[at] = '\n';
    return folder_make(arena, path_folder(arena, path), err) && file_write(arena, path, (Bytes){copy, length}, err);
}

/* A path that does not exist keeps its `..`, which must not lead out of the mirror. */
static const char *mirrored(Arena *arena, const FlangRuns *runs, const char *path) {
    StringList names = {0};
    for (char *rest = arena_strdup(arena, path_absolute(arena, path)); rest;) {
        const char *name = strsep(&rest, "/");
        if (text_equal(name, ".."))
            names.count -= names.count > 0;
        else if (*name)
            VEC_PUSH(arena, names, name);
    }
    return arena_printf(arena, "%s/%s", runs->mirror, strings_join(arena, &names, "/"));
}

static bool is_replaced(const Compilation *compilation, const SourceText *source) {
    VEC_EACH (text, compilation->replaced)
        if (file_same(text->path, source->path) &&
            (text->length != source->length || memcmp(text->text, source->text, text->length) != 0))
            return true;
    return false;
}

/* A module whose constants are set is compiled again, and so are all after it, which may use it. */
static ModuleFileList current_modules(Arena *arena, const Compilation *compilation) {
    ModuleFileList modules = {0};
    bool is_stale = false;
    VEC_EACH (item, compilation->modules) {
        ModuleFile *file = *item;
        bool is_edited = false;
        VEC_EACH (source, file->sources.files)
            is_edited = is_edited || is_replaced(compilation, *source);
        is_stale = is_stale || is_edited;
        if (is_stale && file->sources.files.count) {
            file = arena_copy(arena, file, sizeof *file);
            VEC_EACH (text, compilation->replaced)
                if (is_edited && sources_find(&file->sources, text->path))
                    compilation_replace(arena, &file->compilation, *text);
            if (is_edited)
                flang_read_all_columns(arena, &file->compilation);
            file->compilation.modules = modules;
            file->compilation.has_current_modules = true;
            flang_compile_modules(arena, file);
        }
        VEC_PUSH(arena, modules, file);
    }
    return modules;
}

static bool write_inputs(Arena *arena, FlangRuns *runs, Error *err) {
    const Compilation *compilation = runs->compilation;
    const char *modules = path_join(arena, runs->folder, "modules"), *last = path_join(arena, runs->folder, "last");
    const SourceText *main = flang_source(arena, compilation, compilation->path, err);
    bool ok = main && write_text(arena, mirrored(arena, runs, main->path), main->text, main->length, err);
    VEC_EACH (text, compilation->replaced)
        ok = ok && write_text(arena, mirrored(arena, runs, text->path), text->text, text->length, err);
    ModuleFileList used = compilation->has_current_modules ? compilation->modules : current_modules(arena, compilation);
    VEC_EACH (file, used)
        VEC_EACH (output, (*file)->outputs)
            ok = ok && write_text(arena, path_join(arena, modules, output->path), output->text, output->length, err);
    const char *header = flang_mpi_header(arena);
    ok = ok && write_text(arena, path_join(arena, last, "mpif.h"), header, strlen(header), err);

    VEC_PUSH(arena, runs->shared, arena_printf(arena, "-I%s", modules));
    StringList folders = flang_include_folders(arena, compilation, compilation->path);
    VEC_EACH (folder, folders) {
        ok = ok && (!compilation->replaced.count || folder_make(arena, mirrored(arena, runs, *folder), err));
        VEC_PUSH(arena, runs->shared, arena_printf(arena, "-I%s", mirrored(arena, runs, *folder)));
        VEC_PUSH(arena, runs->shared, arena_printf(arena, "-I%s", *folder));
    }
    VEC_EACH (flag, compilation->flags)
        if (!text_starts_with(*flag, "-I"))
            VEC_PUSH(arena, runs->shared, *flag);
    const char *words[] = {arena_printf(arena, "-I%s", last), "-w", "-x", "f95-cpp-input",
                           mirrored(arena, runs, compilation->path)};
    strings_append(arena, &runs->shared, words, COUNT_OF(words));
    return ok;
}

static bool is_wanted(double seconds, void *context) {
    (void)seconds;
    (void)context;
    return !interrupt_is_waiting();
}

static const char *run_folder(Arena *arena, const FlangRuns *runs, size_t index) {
    return arena_printf(arena, "%s/%zu", runs->folder, index);
}

static void run_one(Arena *arena, size_t index, void *context) {
    FlangRuns *runs = context;
    ProcessRequest request = {.folder = run_folder(arena, runs, index),
                              .most_seconds = runs->compilation->timeout_seconds,
                              .most_output_bytes = most_output_bytes,
                              .most_memory_bytes = most_memory_bytes,
                              .tick = is_wanted};
    strings_append(arena, &request.words, (const char *[]){runs->program, "-fc1"}, 2);
    strings_append(arena, &request.words, runs->actions[index].items, runs->actions[index].count);
    strings_append(arena, &request.words, runs->shared.items, runs->shared.count);
    runs->started[index] = folder_make(arena, request.folder, &runs->errors[index]) &&
                           process_run(arena, &request, &runs->results[index], &runs->errors[index]);
}

static void add_run(Arena *arena, FlangRuns *runs, const char *const *words, size_t count) {
    strings_append(arena, &runs->actions[runs->count++], words, count);
}

/* Whatever it returns, `finish` must follow. */
static bool run_all(Arena *arena, FlangRuns *runs, Compiled *result) {
    *result = (Compiled){0};
    runs->held = interrupts_hold();
    runs->program = find_program(arena, runs->compilation->path, &result->error);
    runs->folder = runs->program ? folder_make_scratch(arena, &result->error) : NULL;
    if (!runs->folder)
        return false;
    runs->folder = path_absolute(arena, runs->folder);
    runs->mirror = path_join(arena, runs->folder, "mirror");
    if (!write_inputs(arena, runs, &result->error))
        return false;
    parallel_for(arena, runs->count, (int)runs->count, run_one, runs);
    for (size_t k = 0; k < runs->count; k++) {
        if (!runs->started[k])
            result->error = runs->errors[k];
        else if (runs->results[k].end != PROCESS_EXITED || runs->results[k].status)
            flang_diagnose(arena, runs->compilation, &runs->results[k], runs->mirror, result);
        else
            continue;
        return false;
    }
    return true;
}

static void finish(const FlangRuns *runs) {
    if (runs->folder)
        folder_remove_scratch(runs->folder);
    interrupts_release(&runs->held);
}

/* With `allocate` left to the library, whatever comes from malloc is a temporary. */
bool flang_compile(Arena *arena, const Compilation *compilation, const StringList *optimisation, Compiled *result) {
    static const char *const code[] = {"-emit-llvm-bc", "-o", "-", "-mrelocation-model", "pic", "-pic-level", "2"};
    static const char *const as_written[] = {"-O0", "-debug-info-kind=standalone", "-mllvm", "-use-alloc-runtime"};
    /* Flang's own passes run, and LLVM's are left to the build. */
    static const char *const for_building[] = {"-O3", "-fversion-loops-for-stride", "-mllvm", "-opt-bisect-limit=0"};
    FlangRuns runs = {.compilation = compilation};
    add_run(arena, &runs, code, COUNT_OF(code));
    if (optimisation) {
        strings_append(arena, &runs.actions[0], for_building, COUNT_OF(for_building));
        if (strings_contain(optimisation, "-fassociative-math"))
            strings_append(arena, &runs.actions[0], (const char *[]){"-mreassociate", "-fno-signed-zeros"}, 2);
    } else {
        strings_append(arena, &runs.actions[0], as_written, COUNT_OF(as_written));
        add_run(arena, &runs, (const char *[]){"-fdebug-dump-symbols"}, 1);
    }
    bool ok = run_all(arena, &runs, result);
    finish(&runs);
    if (!ok)
        return false;
    result->bitcode = runs.results[0].out;
    if (optimisation)
        return true;
    FortranSource *fortran = ARENA_NEW(arena, FortranSource);
    *fortran = (FortranSource){runs.results[1].out.bytes, compilation->path, .mirror = runs.mirror};
    flang_read_names(arena, compilation, fortran);
    result->fortran = fortran;
    return true;
}

static void read_outputs(Arena *arena, const char *folder, ModuleFile *file) {
    StringList paths = folder_list(arena, folder, false);
    VEC_EACH (path, paths) {
        Bytes text;
        if (text_ends_with(*path, ".mod") && file_read(arena, *path, most_output_bytes, &text, &(Error){0}))
            VEC_PUSH(arena, file->outputs, (FileText){path_name(*path), text.bytes, text.length});
    }
}

void flang_compile_modules(Arena *arena, ModuleFile *file) {
    FlangRuns runs = {.compilation = &file->compilation};
    Compiled *result = ARENA_NEW(arena, Compiled);
    add_run(arena, &runs, (const char *[]){"-fsyntax-only"}, 1);
    file->outputs = (FileTextList){0};
    file->failure = run_all(arena, &runs, result) ? NULL : result;
    if (!file->failure)
        read_outputs(arena, run_folder(arena, &runs, 0), file);
    finish(&runs);
}

const char *flang_macros(Arena *arena, const Compilation *compilation) {
    Compilation alone = *compilation;
    alone.modules = (ModuleFileList){0};
    FlangRuns runs = {.compilation = &alone};
    add_run(arena, &runs, (const char *[]){"-E", "-dM", "-o", "-"}, 4);
    bool ok = run_all(arena, &runs, &(Compiled){0});
    finish(&runs);
    return ok ? runs.results[0].out.bytes : NULL;
}
