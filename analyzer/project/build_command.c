#include "analyzer/project/build_command.h"

#include "analyzer/config/words.h"
#include "analyzer/frontend/driver/arguments.h"
#include "analyzer/frontend/drivers.h"
#include "analyzer/project/dialects.h"
#include "models/base/text.h"

#include <fnmatch.h>
#include <string.h>

enum { MOST_RESPONSE_BYTES = 8 << 20 };

static bool matches(const char *text, const char *pattern) { return fnmatch(pattern, text, FNM_EXTMATCH) == 0; }

static bool is_compiler(const char *word) {
    return word[0] != '-' && !strchr(word, '=') &&
           matches(
               path_name(word),
               "@(?(*-)@(gcc|g++|clang|clang++|cc|c++)?(-+([0-9.]))|mpi@(cc|cxx|c++|icc|icx|icpx)|"
               "?(*-)@(gfortran|flang?(-new))?(-+([0-9.]))|f77|f95|ftn|mpi?(i)@(fort|f77|f90|fx)|ifort|ifx|nvfortran|"
               "CC|icc|icpc|icx|icpx|nvc|nvc++|nvcc|hipcc|cl|clang-cl)?(.exe)");
}

static bool is_launcher(const char *word) {
    return matches(path_name(word), "@(ccache|sccache|distcc|icecc|buildcache|gomacc|env|nice|time|xcrun|scorep|"
                                    "libtool|cmake|sh|bash)?(.exe)");
}

/* Where the compiler is named, after launchers, their options and the settings of variables. If a launcher stands for
 * the compiler, as a bare `distcc` does, that is where the launcher is. */
static size_t find_compiler(const StringList *words) {
    size_t at = 0;
    while (at + 1 < words->count) {
        const char *word = words->items[at];
        size_t next = at + 1;
        if (text_equal(path_name(word), "rafter") && text_equal(words->items[next], "cc")) {
            next++;
            bool has_options = next < words->count && words->items[next][0] == '-';
            for (; has_options && next < words->count; next++)
                has_options = !text_equal(words->items[next], "--");
        } else if (is_launcher(word) && words->items[next][0] == '-') {
            if (matches(path_name(word), "@(distcc|icecc)"))
                return at;
            while (next < words->count && !is_compiler(words->items[next]) && !is_launcher(words->items[next]) &&
                   !matches(words->items[next], "+([A-Z_])=*"))
                next++;
        } else if (is_launcher(word) ? driver_is_source(words->items[next])
                                     : !matches(word, "+([A-Za-z0-9_])=*") && !is_compiler(words->items[next]))
            return at;
        if (next == words->count)
            return at;
        at = next;
    }
    return at;
}

/* `-x c` does, and `-x c-header`, which makes no code, does not. */
static bool names_driver(const char *language) {
    const Driver *driver = driver_for_language(language);
    return driver && !driver->is_device &&
           (driver->family == LANGUAGE_FORTRAN || text_equal(language, driver->language));
}

/* A language that `-x` names holds for the files after it. */
static void add_input(Arena *arena, BuildCommand *command, const char *path, const char *language) {
    const Driver *driver = language ? driver_for_language(language) : driver_for_file(path, command->compiler);
    if (driver && driver->is_device && (language || !driver_is_header(path))) {
        VEC_PUSH(arena, command->kernels, path);
        VEC_PUSH(arena, command->skipped, path);
    } else if (language ? names_driver(language) : driver_is_source(path))
        VEC_PUSH(arena, command->sources, path);
    else if (language ? matches(language, "@(cu|hip|cl|objective)*") : matches(path, "*.@(cu|hip|cl|m|mm|cuf|CUF)"))
        VEC_PUSH(arena, command->skipped, path);
}

/* The dialects pass over nvcc's flags for device code. Of several architectures, the last counts. Those that change
 * a kernel's instructions or registers are kept, so that the results say that they are not obeyed. */
static void add_device_flags(Arena *arena, BuildCommand *command, const StringList *words) {
    StringList flags = {0};
    const char *architecture = NULL;
    VEC_EACH (flag, command->flags)
        if (!matches(*flag, "--@(offload-arch|amdgpu-target|rocm-path|hip-path|cuda-path)=*"))
            VEC_PUSH(arena, flags, *flag);
    VEC_EACH (word, *words) {
        if (matches(*word, "?(-*arch*=|*arch=)@(sm|compute)_[5-9][0-9]?([!0-9]*)") && !text_starts_with(*word, "-D"))
            architecture = strchr(*word, '_') + 1;
        if (matches(*word, "?(-)-@(use_fast_math|maxrregcount*|fmad=false|prec-*=false)"))
            VEC_PUSH(arena, flags, *word);
    }
    if (architecture)
        VEC_PUSH(arena, flags, arena_printf(arena, "--cuda-gpu-arch=sm_%.2s", architecture));
    command->flags = flags;
}

BuildCommand build_command_read(Arena *arena, const StringList *words, const char *folder) {
    BuildCommand command = {.makes_code = true};
    if (!words->count)
        return command;
    size_t first = find_compiler(words);
    command.compiler = is_launcher(words->items[first]) ? "cc" : words->items[first];
    for (size_t k = 0; k < first; k++)
        if (matches(words->items[k], "@(CPATH|C_INCLUDE_PATH|CPLUS_INCLUDE_PATH|NVCC_*_FLAGS|CL)=?*"))
            VEC_PUSH(arena, command.flags, words->items[k]);
    StringList rest = {.items = words->items + first + 1, .count = words->count - first - 1};
    rest = dialect_translate(arena, command.compiler, &rest, folder);
    const char *language = NULL;
    for (size_t k = 0, count; k < rest.count; k += count) {
        const char *word = rest.items[k];
        if (text_equal(word, "&&") && k + 1 < rest.count && text_equal(path_name(rest.items[k + 1]), "cmake"))
            break; /* with Ninja, it scans what was preprocessed for modules */
        count = 1 + (flag_takes_next_word(word) && k + 1 < rest.count);
        language = flags_language(&(StringList){.items = rest.items + k, .count = count}, language);
        if (matches(word, "@(-E|-M|-MM|-fsyntax-only|-###|--version|--help|-print-*)"))
            command.makes_code = false;
        if (text_equal(word, "-o") && count == 2)
            command.output = rest.items[k + 1];
        if (word[0] != '-' && word[0] != '@')
            add_input(arena, &command, word, language);
        else if (!text_equal(word, "--") && !text_equal(word, "-Xcompiler")) /* libtool's, before a flag */
            strings_append(arena, &command.flags, rest.items + k, count);
    }
    if (command.kernels.count && !command.sources.count)
        add_device_flags(arena, &command, words);
    return command;
}

StringList build_command_expand(Arena *arena, const StringList *words) {
    StringList expanded = {0};
    VEC_EACH (word, *words) {
        Bytes content;
        Error err;
        if ((*word)[0] == '@' && file_is_ordinary(*word + 1) &&
            file_read(arena, *word + 1, MOST_RESPONSE_BYTES, &content, &err))
            words_split(arena, content.bytes, &expanded);
        else
            VEC_PUSH(arena, expanded, *word);
    }
    return expanded;
}
