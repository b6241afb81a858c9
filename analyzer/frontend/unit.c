#include "analyzer/frontend/unit.h"

#include "analyzer/frontend/driver/arguments.h"
#include "analyzer/frontend/drivers.h"
#include "analyzer/frontend/foresight.h"
#include "analyzer/frontend/instruction_sets.h"
#include "analyzer/frontend/libraries.h"
#include "analyzer/frontend/markers.h"
#include "analyzer/frontend/salvage.h"
#include "analyzer/frontend/source/annotate.h"
#include "analyzer/system/process.h"
#include "models/base/parallel.h"
#include "models/base/quantity.h"
#include "models/base/text.h"
#include "models/sizes/launches.h"

#include <string.h>

enum { MOST_SOURCE_BYTES = 32 << 20, DEFAULT_TIMEOUT_SECONDS = 120, MOST_ATTEMPTS = 12 };

static const char byte_order_mark[] = "\xef\xbb\xbf";

/* A driver's compiler and indexer, run side by side unless one parse serves both. */
typedef struct {
    const Compilation *compilation;
    Compilation marked; /* what is compiled: the same, with markers on the foreseen constructs */
    bool is_joint;      /* the compiler is asked for the index */
    bool in_turn;       /* on one thread */
    bool is_alone;      /* no thread was running before it */
    bool compiled, indexed;
    Compiled result;
    SourceSet sources;
    Error index_error;
} Attempt;

void unit_add_error(Arena *arena, TranslationUnit *unit, const Error *err, const char *details, bool is_fatal) {
    VEC_PUSH(arena, unit->errors, (SourceError){*err, details, is_fatal});
}

IrUnit *unit_import(Arena *arena, const SourceUnit *unit, Error *err) {
    IrUnit *ir = ir_import(arena, unit->bitcode, unit->bitcode_length, unit->fortran, err);
    if (!ir || !unit->host_bitcode.length)
        return ir;
    const IrUnit *host = ir_import(arena, unit->host_bitcode.bytes, unit->host_bitcode.length, NULL, err);
    if (host)
        ir_add_host(arena, ir, host);
    return host ? ir : NULL;
}

void unit_take_bitcode(Arena *arena, TranslationUnit *unit, const Compilation *compilation, const Compiled *compiled) {
    Error err = {0};
    unit->result.compilation = *compilation;
    unit->result.bitcode = compiled->bitcode.bytes;
    unit->result.bitcode_length = compiled->bitcode.length;
    unit->result.fortran = compiled->fortran;
    unit->result.host_bitcode = compiled->host_bitcode;
    unit->host_error = compiled->host_error ? compiled->host_error : unit->host_error;
    unit->ir = unit_import(arena, &unit->result, &err);
    if (unit->ir)
        return;
    unit->result.bitcode = NULL;
    unit_add_error(arena, unit, &err, NULL, true);
}

typedef struct {
    Arena *arena;
    const TranslationUnit *unit;
    bool is_reached;
    VEC(NodeList *) bodies; /* of the nest and its innermost loops: a note holds for all that is around it */
} FlagScope;

static void find_loop(Node *node, void *found) { *(bool *)found |= node->kind == NODE_LOOP; }

static void extend_scope(Node *node, void *context) {
    FlagScope *scope = context;
    const TranslationUnit *unit = scope->unit;
    if (!scope->is_reached && node->loc.file)
        scope->is_reached = sources_find(&unit->sources, node->loc.file) == unit->main;
    if (node->kind != NODE_LOOP)
        return;
    bool has_loop = false;
    nodes_walk(&node->loop.body, find_loop, &has_loop);
    if (!has_loop)
        VEC_PUSH(scope->arena, scope->bodies, &node->loop.body);
}

/* HIP's warps have 32 threads on some GPUs and 64 on others, and the code is compiled before the target is known. */
static void note_warp_size(Arena *arena, const TranslationUnit *unit, Nest *nest) {
    bool is_hip = false, is_read = false;
    VEC_EACH (path, unit->sources.system_headers)
        is_hip |= text_ends_with(*path, "rafter_hip.hpp");
    VEC_EACH (source, unit->sources.files)
        is_read |= is_hip && strstr((*source)->text, "warpSize");
    VEC_EACH (flag, unit->as_written.flags)
        is_read &= !text_starts_with(*flag, "-D__AMDGCN_WAVEFRONT_SIZE=");
    if (is_read)
        annotate_note(arena, nest, &nest->body,
                      note_new(NOTE_KERNEL_ASSUMED, nest->loc, "`warpSize` is taken to be 32, whatever the target",
                               "-- -D__AMDGCN_WAVEFRONT_SIZE=64"));
}

void unit_note_flags(Arena *arena, const TranslationUnit *unit, Nest *nest, bool is_own) {
    enum { MOST_NAMED = 6 };
    if (is_own && unit->ir && unit->as_written.driver->has_host)
        note_warp_size(arena, unit, nest);
    StringList named = unit->as_written.dropped;
    if ((!named.count && !unit->path_read) || !unit->ir)
        return;
    FlagScope scope = {arena, unit, .is_reached = is_own};
    VEC_PUSH(arena, scope.bodies, &nest->body);
    nodes_walk(&nest->body, extend_scope, &scope);
    if (scope.is_reached && unit->path_read)
        annotate_note(
            arena, nest, &nest->body,
            note_new(NOTE_TARGET_CAVEAT, nest->loc, unit->path_read,
                     "give the target's flags after `--`, as in `-- -mcpu=cortex-a76` or `-- -march=znver4`"));
    if (!scope.is_reached || !named.count)
        return;
    const char *more = named.count > MOST_NAMED ? arena_printf(arena, " and %zu more", named.count - MOST_NAMED) : "";
    named.count = *more ? MOST_NAMED : named.count;
    const char *message = arena_printf(arena, "%s is read without `%s`%s, which could change what the code means",
                                       path_name(unit->result.path), strings_join(arena, &named, "`, `"), more);
    Note note =
        note_about(NOTE_FLAG_DROPPED, named.items[0], nest->loc, message,
                   unit_language(unit) == LANGUAGE_FORTRAN ? "if gfortran spells it otherwise, give that after `--`"
                                                           : "if Clang spells it otherwise, give that after `--`");
    VEC_EACH (body, scope.bodies)
        annotate_note(arena, nest, *body, note);
}

/* A compiler would count a byte-order mark in the first line's columns, and cannot read a pipe that we have emptied. */
static SourceText *read_source(Arena *arena, TranslationUnit *unit, Error *err) {
    const char *path = unit->result.path;
    Bytes text = {0};
    VEC_EACH (unsaved, unit->request->unsaved) {
        compilation_replace(arena, &unit->as_written, *unsaved);
        if (text_equal(unsaved->path, path) || file_same(unsaved->path, path))
            text = (Bytes){arena_strndup(arena, unsaved->text, unsaved->length), unsaved->length};
    }
    if (text.length > MOST_SOURCE_BYTES) {
        error_set(err, (SourceLoc){.file = path}, "it is larger than %s", quantity_bytes(MOST_SOURCE_BYTES).text);
        return NULL;
    }
    if (!text.bytes && !file_read(arena, path, MOST_SOURCE_BYTES, &text, err))
        return NULL;
    size_t mark = text_starts_with(text.bytes, byte_order_mark) ? strlen(byte_order_mark) : 0;
    SourceText *source = source_new(arena, path, text.bytes + mark, text.length - mark);
    source->had_byte_order_mark = mark;
    if (mark || !file_is_ordinary(path))
        compilation_replace(arena, &unit->as_written, (FileText){path, source->text, source->length});
    return source;
}

/* It has nothing to add if the kernels are named, and their launch is given. */
static bool needs_host(const FrontendRequest *request) {
    unsigned given = 0;
    VEC_EACH (setting, request->settings)
        given |= setting->kind == SETTING_SIZE ? 1U << launch_key(setting->name) : 0;
    return !request->functions.count || request->entry || !(given & 1U << KEY_GRID) || !(given & 1U << KEY_BLOCK);
}

static bool configure(Arena *arena, TranslationUnit *unit, const InputFile *file, Error *err) {
    const Config *config = unit->result.config;
    GivenFlags given = {file->compiler,       file->build_flags, config->flags,
                        unit->request->flags, file->directory,   config->directory};
    const Driver *driver = unit->request->driver;
    const char *language = driver ? NULL : flags_language(&given.build, NULL);
    language = flags_language(&given.typed, flags_language(&given.config, language));
    if (language)
        driver = driver_for_language(language);
    else if (!driver)
        driver = driver_for_file(file->path, file->compiler);
    if (!driver) {
        driver_refuse(arena, file->path, err);
        return false;
    }
    unit->as_written.driver = driver;
    unit->as_written.wants_host = driver->has_host && needs_host(unit->request);
    driver->configure(arena, &given, &unit->as_written);
    return true;
}

static void compile_or_index(Arena *arena, size_t index, void *context) {
    Attempt *attempt = context;
    const Driver *driver = attempt->compilation->driver;
    Compilation compilation = index == 0 ? attempt->marked : *attempt->compilation;
    compilation.is_alone = attempt->is_alone;
    compilation.wants_index = attempt->is_joint;
    if (index == 0)
        attempt->compiled = driver->compile(arena, &compilation, NULL, &attempt->result);
    else if (attempt->is_joint && attempt->result.has_index) {
        attempt->sources = attempt->result.index;
        attempt->indexed = true;
    } else if (!attempt->in_turn || attempt->compiled)
        attempt->indexed = driver->index(arena, &compilation, &attempt->sources, &attempt->index_error);
}

static Compilation with_foreseen_markers(Arena *arena, const TranslationUnit *unit) {
    Compilation compilation = unit->as_written;
    SourceEditList edits = {0};
    if (unit->foreseen)
        markers_add(arena, unit->foreseen, unit->foreseen->files.items[0], &compilation, &edits);
    edits_apply(arena, unit->foreseen, &edits, &compilation);
    return compilation;
}

/* Errors are those of the file as it is written, so a failure with markers is tried again without. */
static Attempt *compile_and_index(Arena *arena, TranslationUnit *unit, const SourceText *plain) {
    Compilation *compilation = &unit->as_written;
    const Driver *driver = compilation->driver;
    if (driver->index && openmp_has_threads(compilation->openmp))
        unit->foreseen = driver->family == LANGUAGE_C ? foresee_constructs(arena, plain)
                                                      : foresee_by_index(arena, compilation, plain);
    Attempt *attempt = ARENA_NEW(arena, Attempt);
    bool is_alone = process_has_one_thread();
    for (int tries = 1;; tries++) {
        bool is_joint = !unit->foreseen && driver->compile_indexes && driver->compile_indexes(arena);
        *attempt = (Attempt){compilation, with_foreseen_markers(arena, unit), is_joint,
                             .in_turn = is_joint || unit->request->threads == 1, .is_alone = is_alone};
        parallel_for(arena, driver->index ? 2 : 1, attempt->in_turn ? 1 : 2, compile_or_index, attempt);
        const char *messages = attempt->result.messages;
        if (unit->foreseen && (messages || (attempt->compiled && !attempt->indexed)))
            unit->foreseen = NULL;
        else if (!messages || tries == MOST_ATTEMPTS || !driver->amend || !driver->amend(arena, messages, compilation))
            return attempt;
    }
}

/* If the kernels cannot be had either, the failure is the first one. */
static Attempt *compile_without_host(Arena *arena, TranslationUnit *unit, const SourceText *plain, Attempt *failed) {
    Compilation original = unit->as_written;
    Attempt *attempt = failed;
    for (int tries = 0; tries < MOST_ATTEMPTS && attempt->result.messages; tries++) {
        if (!attempt->indexed)
            unit->as_written.driver->index(arena, &unit->as_written, &attempt->sources, &attempt->index_error);
        if (!salvage_kernels(arena, &attempt->result, &attempt->sources, &unit->as_written))
            break;
        attempt = compile_and_index(arena, unit, plain);
    }
    if (!attempt->compiled)
        unit->as_written = original;
    else if (original.wants_host ? !unit->as_written.wants_host
                                 : unit->as_written.dropped.count > original.dropped.count)
        unit->host_error = &failed->result.error;
    return attempt->compiled ? attempt : failed;
}

/* For a file that Rafter's headers do not compile. The whole file with the toolkit's comes before its kernels alone
 * with either. If nothing compiles, the failure is the toolkit's, which lacks nothing that nvcc has. */
static Attempt *compile_gpu_file(Arena *arena, TranslationUnit *unit, const SourceText *plain, Attempt *failed) {
    Compilation own = unit->as_written;
    const char *toolkit = own.driver->find_toolkit ? own.driver->find_toolkit(arena, own.compiler) : NULL;
    if (!toolkit)
        return compile_without_host(arena, unit, plain, failed);
    unit->as_written.toolkit = toolkit;
    Attempt *whole = compile_and_index(arena, unit, plain);
    if (whole->compiled)
        return whole;
    Compilation with_toolkit = unit->as_written;
    unit->as_written = own;
    Attempt *kernels = compile_without_host(arena, unit, plain, failed);
    if (kernels->compiled)
        return kernels;
    unit->as_written = with_toolkit;
    return compile_without_host(arena, unit, plain, whole);
}

/* It stays an error if no kernel is left. */
static void note_host_error(Arena *arena, TranslationUnit *unit) {
    const Error *err = unit->host_error;
    bool has_kernel = false;
    VEC_EACH (function, *ir_unit_functions(unit->ir))
        has_kernel |= (*function)->is_kernel;
    if (!has_kernel) {
        unit_add_error(arena, unit, err, NULL, false);
        return;
    }
    VEC_PUSH(arena, unit->notes,
             note_new(NOTE_NOT_EXTRACTED,
                      (SourceLoc){err->file[0] ? err->file : unit->result.path, err->line, err->column},
                      arena_printf(arena, "the host's code is not analysed, only the kernels: %s", err->message),
                      err->remedy[0] ? err->remedy : NULL));
}

/* An index that fails is an error, but not a fatal one: the analysis then passes over comments and pragmas. */
static void take_index(Arena *arena, TranslationUnit *unit, Attempt *attempt, SourceText *plain) {
    SourceText *indexed = NULL;
    VEC_EACH (source, attempt->sources.files)
        if (*source == sources_find(&attempt->sources, plain->path) || file_same((*source)->path, plain->path))
            indexed = *source;
    if (indexed) {
        indexed->path = plain->path;
        indexed->had_byte_order_mark = plain->had_byte_order_mark;
    }
    unit->sources = attempt->sources;
    sources_add(arena, &unit->sources, indexed ? indexed : plain);
    unit->main = indexed ? indexed : plain;
    if (attempt->compiled && attempt->compilation->driver->index && !attempt->indexed) {
        error_remedy(&attempt->index_error, "comments, pragmas and unused functions in this file were not read");
        unit_add_error(arena, unit, &attempt->index_error, NULL, false);
    }
}

/* False, with `err` set, if its configuration cannot be read. */
static bool start_unit(Arena *arena, TranslationUnit *unit, const FrontendRequest *request, const InputFile *file,
                       Error *err) {
    double timeout = request->timeout_seconds > 0 ? request->timeout_seconds : DEFAULT_TIMEOUT_SECONDS;
    const Config *config = config_find(arena, file->path, err);
    *unit = (TranslationUnit){.result = {file->path, config ? config : ARENA_NEW(arena, Config)},
                              .request = request,
                              .as_written = {.path = file->path, .timeout_seconds = timeout}};
    return config;
}

bool unit_configure(Arena *arena, const FrontendRequest *request, const InputFile *file, Compilation *compilation) {
    TranslationUnit unit;
    Error err = {0};
    bool ok = start_unit(arena, &unit, request, file, &err) &&
              (file_is_ordinary(file->path) || request->unsaved.count) && read_source(arena, &unit, &err) &&
              configure(arena, &unit, file, &err);
    *compilation = unit.as_written;
    return ok;
}

TranslationUnit *unit_load(Arena *arena, const FrontendRequest *request, const InputFile *file,
                           const ModuleCatalog *modules) {
    TranslationUnit *unit = ARENA_NEW(arena, TranslationUnit);
    Error err = {0};
    SourceText *plain = start_unit(arena, unit, request, file, &err) ? read_source(arena, unit, &err) : NULL;
    if (!plain || !configure(arena, unit, file, &err)) {
        unit_add_error(arena, unit, &err, NULL, true);
        return unit;
    }
    modules_give(modules, &unit->as_written);
    Attempt *attempt = compile_and_index(arena, unit, plain);
    if (!attempt->compiled && unit->as_written.driver->has_host)
        attempt = compile_gpu_file(arena, unit, plain, attempt);
    take_index(arena, unit, attempt, plain);
    libraries_find(arena, unit, file);
    if (!attempt->compiled) {
        unit_add_error(arena, unit, &attempt->result.error, attempt->result.details, true);
        return unit;
    }
    unit_take_bitcode(arena, unit, &attempt->marked, &attempt->result);
    unit_gather_settings(arena, unit);
    if (!unit->as_written.driver->is_device)
        unit->path_read = instruction_sets_remark(arena, &unit->sources, &unit->as_written.flags);
    if (unit->ir)
        unit_adjust(arena, unit, NULL);
    if (unit->ir && unit->host_error)
        note_host_error(arena, unit);
    return unit;
}
