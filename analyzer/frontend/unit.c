#include "analyzer/frontend/unit.h"

#include "analyzer/frontend/clang/diagnosis.h"
#include "analyzer/frontend/clang/toolchain.h"
#include "models/base/parallel.h"
#include "models/base/quantity.h"
#include "models/base/text.h"

#include <string.h>

enum { MOST_SOURCE_BYTES = 32 << 20, DEFAULT_TIMEOUT_SECONDS = 120, MOST_ATTEMPTS = 4 };

static const char byte_order_mark[] = "\xef\xbb\xbf";

/* Clang and the indexer, run side by side. */
typedef struct {
    const Compilation *compilation;
    bool in_turn; /* on one thread */
    bool compiled, indexed;
    ProcessResult clang;
    SourceSet sources;
    Error compile_error, index_error;
} Attempt;

void unit_add_error(Arena *arena, TranslationUnit *unit, const Error *err, const char *details, bool is_fatal) {
    VEC_PUSH(arena, unit->errors, (SourceError){*err, diagnose_details(arena, details), is_fatal});
}

void unit_take_bitcode(Arena *arena, TranslationUnit *unit, const Compilation *compilation, Bytes bitcode) {
    Error err = {0};
    unit->result.compilation = *compilation;
    unit->ir = ir_import(arena, bitcode.bytes, bitcode.length, &err);
    unit->result.bitcode = unit->ir ? bitcode.bytes : NULL;
    unit->result.bitcode_length = bitcode.length;
    if (!unit->ir)
        unit_add_error(arena, unit, &err, NULL, true);
}

/* Clang would count a byte-order mark in the first line's columns, and cannot read a pipe that we have emptied. */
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

static bool choose_language(TranslationUnit *unit, const InputFile *file, Error *err) {
    const char *language = unit->flags.language ? unit->flags.language : toolchain_language(file->path, file->compiler);
    if (text_equal(language, "c") || text_equal(language, "c-header") || text_equal(language, "cpp-output"))
        unit->as_written.language = "c";
    else if (language && text_starts_with(language, "c++"))
        unit->as_written.language = "c++";
    else {
        error_set(err, (SourceLoc){.file = file->path}, "this does not look like a C or C++ file");
        return error_remedy(err, "if it is one, add `-- -x c` or `-- -x c++`");
    }
    return true;
}

/* Flags for a mixed project name one standard, which files of the other language must not get. */
static void drop_other_standards(Arena *arena, Flags *flags, bool is_cpp) {
    StringList kept = {0};
    VEC_EACH (flag, flags->kept)
        if (!text_starts_with(*flag, "-std=") || (strstr(*flag, "++") != NULL) == is_cpp)
            VEC_PUSH(arena, kept, *flag);
    flags->kept = kept;
}

/* A real build that does not ask for OpenMP runs without it. With no build to go by, pragmas mean what they say. */
static bool choose_flags(Arena *arena, TranslationUnit *unit, const InputFile *file, Error *err) {
    Flags *flags = &unit->flags;
    const Config *config = unit->result.config;
    flags->openmp = file->compiler ? OPENMP_OFF : OPENMP_UNSAID;
    flags_add_harmless(arena, flags, &file->build_flags, file->directory);
    flags_add_harmless(arena, flags, &config->flags, config->directory);
    flags_add_typed(arena, flags, &unit->request->flags);
    if (!choose_language(unit, file, err))
        return false;
    bool is_cpp = text_equal(unit->as_written.language, "c++");
    drop_other_standards(arena, flags, is_cpp);
    toolchain_complete(arena, flags, file->compiler, is_cpp);
    if (flags->openmp == OPENMP_ON) /* 4.5, as in GCC: for later versions, omp.h needs the pragmas to work */
        VEC_PUSH(arena, flags->kept, "-D_OPENMP=201511");
    unit->as_written.flags = flags->kept;
    return true;
}

static void run_half(Arena *arena, size_t index, void *context) {
    Attempt *attempt = context;
    if (index == 1 && attempt->in_turn && !attempt->compiled)
        return;
    if (index == 0)
        attempt->compiled =
            compilation_to_bitcode(arena, attempt->compilation, &attempt->clang, &attempt->compile_error);
    else
        attempt->indexed = compilation_index(arena, attempt->compilation, &attempt->sources, &attempt->index_error);
}

/* C++20 is not the first choice because its library takes much longer to parse. */
static bool try_newer_standard(Arena *arena, Compilation *compilation, const char *messages) {
    bool is_cpp = text_equal(compilation->language, "c++");
    VEC_EACH (flag, compilation->flags)
        if (text_starts_with(*flag, "-std="))
            return false;
    if (!is_cpp || strstr(messages, "file not found"))
        return false;
    VEC_PUSH(arena, compilation->flags, "-std=gnu++20");
    return true;
}

static Attempt *compile_and_index(Arena *arena, TranslationUnit *unit) {
    Compilation *compilation = &unit->as_written;
    Attempt *attempt = ARENA_NEW(arena, Attempt);
    for (int tries = 1;; tries++) {
        *attempt = (Attempt){.compilation = compilation, .in_turn = unit->request->threads == 1};
        parallel_for(arena, 2, attempt->in_turn ? 1 : 2, run_half, attempt);
        const char *messages = attempt->clang.err.bytes;
        if (attempt->compiled || !messages || attempt->clang.end != PROCESS_EXITED || tries == MOST_ATTEMPTS ||
            !(diagnose_drop_refused(arena, messages, &compilation->flags) ||
              try_newer_standard(arena, compilation, messages)))
            return attempt;
    }
}

/* The analysis can do without the index, unless it would then pass over what the user wrote for it. */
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
    if (attempt->compiled && !attempt->indexed) {
        error_remedy(&attempt->index_error, "comments, pragmas and unused functions in this file were not read");
        unit_add_error(arena, unit, &attempt->index_error, NULL, false);
    }
}

TranslationUnit *unit_load(Arena *arena, const FrontendRequest *request, const InputFile *file) {
    TranslationUnit *unit = ARENA_NEW(arena, TranslationUnit);
    double timeout = request->timeout_seconds > 0 ? request->timeout_seconds : DEFAULT_TIMEOUT_SECONDS;
    unit->request = request;
    unit->result.path = file->path;
    unit->as_written = (Compilation){.path = file->path, .timeout_seconds = timeout};
    Error err = {0};
    const Config *config = config_find(arena, file->path, &err);
    unit->result.config = config ? config : ARENA_NEW(arena, Config);
    SourceText *plain = config ? read_source(arena, unit, &err) : NULL;
    if (!plain || !choose_flags(arena, unit, file, &err)) {
        unit_add_error(arena, unit, &err, NULL, true);
        return unit;
    }
    Attempt *attempt = compile_and_index(arena, unit);
    take_index(arena, unit, attempt, plain);
    if (!attempt->compiled) {
        unit_add_error(arena, unit, &attempt->compile_error, attempt->clang.err.bytes, true);
        return unit;
    }
    unit_take_bitcode(arena, unit, &unit->as_written, attempt->clang.out);
    unit_gather_settings(arena, unit);
    if (unit->ir)
        unit_adjust(arena, unit, NULL);
    return unit;
}
