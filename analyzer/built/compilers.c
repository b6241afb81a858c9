#include "analyzer/built/compilers.h"

#include "analyzer/frontend/clang/clang.h"
#include "analyzer/frontend/driver/arguments.h"
#include "analyzer/frontend/drivers.h"
#include "analyzer/system/process.h"
#include "models/base/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

static const size_t most_output_bytes = (size_t)256 << 20, most_memory_bytes = (size_t)8 << 30;

static CompilerFamily family_of_name(const char *program) {
    const char *name = path_name(program);
    return argument_matches(name, "*clang*")                                           ? FAMILY_CLANG
           : argument_matches(name, "gcc gcc-* g++ g++-* *-gcc *-gcc-* *-g++ *-g++-*") ? FAMILY_GCC
                                                                                       : FAMILY_OTHER;
}

static bool is_fortran(const SourceUnit *unit) {
    return unit->unmarked.driver && unit->unmarked.driver->family == LANGUAGE_FORTRAN;
}

/* Only folders that do not depend on the working directory are searched. */
static const char *find_program(Arena *arena, const char *name) {
    const char *path = getenv("PATH");
    for (char *rest = arena_strdup(arena, path ? path : ""); rest;) {
        const char *folder = strsep(&rest, ":"), *found = path_join(arena, folder, name);
        if (folder[0] == '/' && file_is_ordinary(found) && file_exists(found))
            return found;
    }
    return NULL;
}

/* `cc`, and MPI's wrappers, are whatever this system's `cc` is. */
static CompilerFamily family_of(Arena *arena, const char *program) {
    if (!argument_matches(path_name(program), "cc c++ c89 c99 mpicc* mpicxx* mpic++* mpiCC*"))
        return family_of_name(program);
    const char *own = find_program(arena, "cc");
    return own ? family_of_name(path_absolute(arena, own)) : FAMILY_OTHER;
}

/* `f95` and MPI's wrappers are taken to be GNU's. */
static void name_fortran_compiler(UnitCompiler *compiler) {
    const char *own = compiler->unit->unmarked.compiler;
    compiler->name = own ? path_name(own) : "flang";
    compiler->family = argument_matches(compiler->name, "*flang*") ? FAMILY_CLANG
                       : argument_matches(compiler->name, "*gfortran* *gcc* f77 f95 mpif[079]* mpifort*")
                           ? FAMILY_GCC
                           : FAMILY_OTHER;
}

bool compiler_check_named(Arena *arena, const Frontend *frontend, Error *err) {
    const FrontendRequest *request = &frontend->request;
    VEC_EACH (unit, frontend->units)
        if (request->compiler && is_fortran(*unit) && !(*unit)->is_support) {
            error_set(err, (SourceLoc){.file = (*unit)->path}, "`--compiler` reads no compiler's output for Fortran");
            return error_remedy(err, "leave it out; flags such as `-- -O3 -march=native` still count");
        }
    if (!request->compiler || family_of(arena, request->compiler) != FAMILY_OTHER)
        return true;
    error_set(err, NO_LOC, "`%.80s` is not the name of GCC or Clang", request->compiler);
    return error_remedy(err, "write `--compiler gcc` or `--compiler clang`, or name a program such as `gcc-13`");
}

static const char *system_program(Arena *arena, const UnitCompiler *compiler) {
    if (compiler->family != FAMILY_GCC)
        return compiler->family == FAMILY_CLANG ? clang_program() : NULL;
    const char *triple = !compiler->is_cross ? "" : compiler->is_arm ? "aarch64-linux-gnu-" : "x86_64-linux-gnu-";
    return find_program(arena, arena_printf(arena, "%sgcc", triple));
}

/* A project's files never choose the program, only its family. */
static const char *program_for(Arena *arena, const FrontendRequest *request, const UnitCompiler *compiler) {
    const char *own = compiler->unit->unmarked.compiler;
    const char *typed = request->compiler ? request->compiler : request->trusts_compilers ? own : NULL;
    bool names_family =
        typed && (request->compiler || compiler->is_cross) && argument_matches(typed, "gcc g++ clang clang++");
    if (!typed || names_family || family_of_name(typed) == FAMILY_OTHER)
        return system_program(arena, compiler);
    return strchr(typed, '/') ? (file_exists(typed) ? typed : NULL) : find_program(arena, typed);
}

bool compiler_choose(Arena *arena, const FrontendRequest *request, const SourceUnit *unit, const Target *target,
                     UnitCompiler *compiler) {
    const Compilation *compilation = &unit->unmarked;
    const char *level = flags_last(&compilation->optimisation, "-O*"),
               *triple = flags_last(&compilation->flags, "--target=*");
    if (target->kind != DEVICE_CPU || !compilation->driver || compilation->driver->is_device ||
        !(level || request->compiler))
        return false;
    struct utsname host = {0};
    uname(&host);
    const char *architecture = target->architecture ? target->architecture
                               : triple             ? strchr(triple, '=') + 1
                                                    : host.machine;
    const char *named = request->compiler ? request->compiler : compilation->compiler ? compilation->compiler : "clang";
    *compiler = (UnitCompiler){unit, target, family_of(arena, named),
                               .is_arm = argument_matches(architecture, "aarch64* arm64*")};
    if (!compiler->is_arm && !text_starts_with(architecture, "x86_64"))
        return false;
    compiler->is_cross = compiler->is_arm != text_equal(host.machine, "aarch64");
    compiler->level = (char)(!level ? '0' : level[2] ? level[2] : '1');
    compiler->name = compiler->family == FAMILY_GCC     ? "gcc"
                     : compiler->family == FAMILY_CLANG ? "clang"
                                                        : path_name(named);
    if (is_fortran(unit))
        name_fortran_compiler(compiler);
    else
        compiler->program = program_for(arena, request, compiler);
    return true;
}

/* The names for `native`, to be tried in turn. */
static const char *processor_names(const UnitCompiler *compiler) {
    const Target *target = compiler->target;
    double bits = target->core.simd_bits.value;
    if (target->processor || target->is_host)
        return target->processor ? target->processor : "native";
    return compiler->is_arm ? "generic" : bits >= 512 ? "x86-64-v4" : bits >= 256 ? "x86-64-v3" : "x86-64-v2";
}

static const char *for_processor(Arena *arena, const UnitCompiler *compiler, const char *flag, const char *processor) {
    if (!argument_matches(flag, "-march=native -mcpu=native -mtune=native"))
        return flag;
    if (text_starts_with(flag, "-mtune"))
        return text_equal(processor, "native") ? flag : NULL;
    return arena_printf(arena, "%s=%s", compiler->is_arm && !text_starts_with(processor, "armv") ? "-mcpu" : "-march",
                        processor);
}

/* Those that decide the code: of optimisation, then of the processor. */
static StringList deciding_flags(Arena *arena, const UnitCompiler *compiler, const char *processor) {
    const Compilation *compilation = &compiler->unit->unmarked;
    const StringList *lists[] = {&compilation->optimisation, &compilation->flags};
    StringList flags = {0};
    VEC_PUSH(arena, flags, compiler->level == 'f' ? "-Ofast" : arena_printf(arena, "-O%c", compiler->level));
    for (size_t k = 0; k < COUNT_OF(lists); k++)
        VEC_EACH (given, *lists[k]) {
            const char *flag = for_processor(arena, compiler, *given, processor);
            if (flag && (k == 0 ? !text_starts_with(flag, "-O")
                                : argument_matches(flag, "-m[!l]* -ml[!l]*") && !strings_contain(lists[0], flag)))
                VEC_PUSH(arena, flags, flag);
        }
    return flags;
}

static VectorRefusal refusal_by_flags(const UnitCompiler *compiler, const StringList *flags) {
    const char *asked = flags_last(flags, "-ftree-vectorize -ftree-loop-vectorize -fvectorize -fno-tree-vectorize "
                                          "-fno-tree-loop-vectorize -fno-vectorize");
    if (strchr("0g", compiler->level) || (asked && text_starts_with(asked, "-fno-")))
        return REFUSAL_LEVEL;
    if (asked || strchr("3456789f", compiler->level))
        return REFUSAL_UNSTATED;
    if (compiler->family != FAMILY_GCC)
        return strchr("2s", compiler->level) ? REFUSAL_UNSTATED : REFUSAL_LEVEL;
    return compiler->level != '2'                     ? REFUSAL_LEVEL
           : flags_last(flags, "-fvect-cost-model=*") ? REFUSAL_UNSTATED
                                                      : REFUSAL_CHEAP_ONLY;
}

/* Both compilers prefer 256 bits on most processors that have 512. */
static Build build_by_flags(Arena *arena, const UnitCompiler *compiler, const StringList *flags, const char *version) {
    const char *march = flags_last(flags, "-march=*"), *contract = flags_last(flags, "-ffp-contract=*");
    bool is_recent = march && !argument_matches(march + strlen("-march="),
                                                "x86-64 x86-64-v2 nocona core2 nehalem westmere k8* amdfam10");
    int bits = compiler->is_arm || !(is_recent || flags_last(flags, "-mavx*"))                         ? 128
               : text_equal(flags_last(flags, "-mprefer-vector-width=*"), "-mprefer-vector-width=512") ? 512
                                                                                                       : 256;
    if (compiler->is_arm && flags_last(flags, "-mcpu=*"))
        bits = (int)figure_or(compiler->target->core.simd_bits, bits);
    return (Build){.text = arena_printf(arena, "%s%s%s %s", compiler->name, version ? " " : "", version ? version : "",
                                        strings_join(arena, flags, " ")),
                   .vector_bits = bits,
                   .fuses = (compiler->is_arm || is_recent || flags_last(flags, "-mfma -mavx512*")) &&
                            !text_equal(contract, "-ffp-contract=off"),
                   .refusal = refusal_by_flags(compiler, flags),
                   .is_unoptimised = compiler->level == '0'};
}

/* Rafter's flags for the language are in Clang's spelling. */
static void add_language_flags(Arena *arena, const UnitCompiler *compiler, StringList *words) {
    const StringList *flags = &compiler->unit->unmarked.flags;
    for (size_t k = 0; k < flags->count; k++) {
        const char *flag = flags->items[k];
        if (text_equal(flag, "-Xclang") && compiler->family == FAMILY_GCC) {
            bool names_header = k + 3 < flags->count && argument_matches(flags->items[k + 1], "-include -imacros");
            if (names_header)
                strings_append(arena, words, (const char *[]){flags->items[k + 1], flags->items[k + 3]}, 2);
            k += names_header ? 3 : 1;
        } else if (!argument_matches(flag, "-m[!l]* -ml[!l]* -D_OPENMP=* --target=*") &&
                   (compiler->family == FAMILY_CLANG ||
                    !argument_matches(flag, "-stdlib=* -fbracket-depth=* -fconstexpr-steps=*"))) {
            VEC_PUSH(arena, *words, flag);
        }
    }
}

/* A text that stands in for the file goes through standard input, under the file's name. */
static void add_source(Arena *arena, const Compilation *compilation, ProcessRequest *request) {
    const char *path = flags_resolve_path(arena, NULL, compilation->path);
    VEC_PUSH(arena, request->words, arena_printf(arena, "-x%s", compilation->driver->language));
    VEC_EACH (replaced, compilation->replaced) {
        if (!text_equal(replaced->path, compilation->path) && !file_same(replaced->path, compilation->path))
            continue;
        Text text = {.arena = arena};
        text_printf(&text, "#line 1 \"");
        for (const unsigned char *c = (const unsigned char *)path_name(path); *c; c++)
            text_printf(&text, "\\%03o", *c);
        text_printf(&text, "\"\n");
        text_append(&text, replaced->text, replaced->length);
        request->input = (Bytes){text.bytes, text.length};
        VEC_PUSH(arena, request->words, arena_printf(arena, "-iquote%s", path_folder(arena, path)));
        path = "-";
    }
    VEC_PUSH(arena, request->words, path);
}

static ProcessRequest request_for(Arena *arena, const UnitCompiler *compiler, const StringList *deciding) {
    /* GCC loads a precompiled header, which holds pointers to its own code, only in place of the first include. */
    static const char *const of_gcc[] = {
        "-g1",      "-w",       "-fopt-info-vec-loop-optimized-missed-internals", "-fdiagnostics-color=never",
        "-include", "/dev/null"};
    static const char *const of_clang[] = {"-fno-crash-diagnostics",
                                           "-gline-tables-only",
                                           "-Wno-everything",
                                           "-fno-caret-diagnostics",
                                           "-fno-color-diagnostics",
                                           "-Rpass=loop-vectorize",
                                           "-Rpass-missed=loop-vectorize",
                                           "-Rpass-analysis=loop-vectorize"};
    const Compilation *compilation = &compiler->unit->unmarked;
    ProcessRequest request = {.most_seconds = compilation->timeout_seconds,
                              .most_output_bytes = most_output_bytes,
                              .most_memory_bytes = most_memory_bytes};
    StringList *words = &request.words;
    VEC_PUSH(arena, request.environment, "LC_ALL=C");
    strings_append(arena, words, (const char *[]){compiler->program, "-S", "-o", "-"}, 4);
    if (compiler->family == FAMILY_GCC) {
        strings_append(arena, words, of_gcc, COUNT_OF(of_gcc));
    } else {
        strings_append(arena, words, of_clang, COUNT_OF(of_clang));
        if (text_equal(compiler->program, clang_program())) /* older ones lack the flag, and were named by the user */
            VEC_PUSH(arena, *words, "--no-default-config");
        if (compiler->is_cross)
            VEC_PUSH(arena, *words, compiler->is_arm ? "--target=aarch64-linux-gnu" : "--target=x86_64-linux-gnu");
    }
    add_language_flags(arena, compiler, words);
    strings_append(arena, words, deciding->items, deciding->count);
    if (!compiler->is_arm)
        VEC_PUSH(arena, *words, "-masm=att");
    if (compilation->openmp != OPENMP_OFF)
        VEC_PUSH(arena, *words, compilation->openmp == OPENMP_ON ? "-fopenmp" : "-fopenmp-simd");
    add_source(arena, compilation, &request);
    return request;
}

static const char *failure_of(Arena *arena, const UnitCompiler *compiler, const ProcessResult *result) {
    const char *error = result->end == PROCESS_EXITED ? strstr(result->err.bytes, "error: ") : NULL;
    if (!error)
        return arena_printf(arena, "%s %s", compiler->name, process_describe_end(arena, result));
    error += strlen("error: ");
    return arena_printf(arena, "%s does not compile the file (%.*s)", compiler->name,
                        (int)fmin((double)strcspn(error, "\n"), 120), error);
}

/* Only the file itself can be handed over in place of what is saved. */
static const char *changed_header(Arena *arena, const Compilation *compilation) {
    VEC_EACH (replaced, compilation->replaced) {
        Bytes saved;
        bool is_source = driver_is_source(replaced->path) || text_equal(replaced->path, compilation->path) ||
                         file_same(replaced->path, compilation->path);
        if (!is_source && file_read(arena, replaced->path, SIZE_MAX / 2, &saved, &(Error){0}) &&
            (saved.length != replaced->length || memcmp(saved.bytes, replaced->text, saved.length) != 0))
            return replaced->path;
    }
    return NULL;
}

/* Why it is not to be run; or NULL. A driver hands the file's bare name on to its next stage. */
static const char *obstacle_of(Arena *arena, const UnitCompiler *compiler) {
    if (is_fortran(compiler->unit))
        return "the file is Fortran";
    if (compiler->family == FAMILY_OTHER)
        return "it is neither GCC nor Clang";
    if (!compiler->program)
        return arena_printf(arena, "this system has no %s%s", compiler->name,
                            !compiler->is_cross ? ""
                            : compiler->is_arm  ? " for AArch64"
                                                : " for x86-64");
    const char *header = changed_header(arena, &compiler->unit->unmarked);
    if (header)
        return arena_printf(arena, "`%s` differs from what is saved", path_name(header));
    const char *path = flags_resolve_path(arena, NULL, compiler->unit->unmarked.path);
    return path_name(path)[0] == '@' ? "a compiler would take a name that starts with `@` for a file of options" : NULL;
}

/* A compiler that is older than the processor refuses its name before it reads the file, and the next is tried. */
UnitOutput compiler_output(Arena *arena, const UnitCompiler *compiler, bool runs) {
    UnitOutput output = {0};
    for (char *names = arena_strdup(arena, processor_names(compiler)); names;) {
        const char *processor = strsep(&names, " ");
        StringList flags = deciding_flags(arena, compiler, argument_is_plain(processor) ? processor : "generic");
        output.build = build_by_flags(arena, compiler, &flags, NULL);
        output.build.unread = runs ? obstacle_of(arena, compiler) : NULL;
        if (!runs || output.build.unread)
            break;
        ProcessRequest request = request_for(arena, compiler, &flags);
        ProcessResult result;
        Error err = {0};
        if (!process_run(arena, &request, &result, &err)) {
            output.build.unread = arena_strdup(arena, err.message);
            break;
        }
        if (result.end == PROCESS_EXITED && result.status == 0) {
            output.assembly = assembly_read(arena, result.out.bytes, compiler->is_arm,
                                            (int)figure_or(compiler->target->core.simd_bits, 128));
            output.remarks = remarks_read(arena, result.err.bytes);
            output.build = build_by_flags(arena, compiler, &flags, output.assembly.version);
            break;
        }
        output.build.unread = failure_of(arena, compiler, &result);
        if (!strstr(output.build.unread, processor))
            break;
    }
    return output;
}
