#include "analyzer/frontend/clang/flags.h"

#include "analyzer/frontend/driver/arguments.h"
#include "analyzer/system/file.h"
#include "models/base/text.h"

#include <ctype.h>
#include <string.h>

typedef enum {
    VALUE_PATH,
    VALUE_HEADER, /* found like an #include */
    VALUE_MACRO,
    VALUE_WORD,
} ValueKind;

/* A harmless flag whose value is joined to it or, unless it ends in `=`, is the next word. */
typedef struct {
    const char *flag;
    ValueKind kind;
    const char *as; /* what Clang is given instead, or NULL */
} ValuedFlag;

static const ValuedFlag valued_flags[] = {
    {"-I", VALUE_PATH, NULL},           {"-isystem", VALUE_PATH, NULL},       {"-iquote", VALUE_PATH, NULL},
    {"-idirafter", VALUE_PATH, NULL},   {"--sysroot=", VALUE_PATH, NULL},     {"--sysroot", VALUE_PATH, "--sysroot="},
    {"-isysroot", VALUE_PATH, NULL},    {"-include", VALUE_HEADER, NULL},     {"-imacros", VALUE_HEADER, NULL},
    {"-D", VALUE_MACRO, NULL},          {"-Wp,-D", VALUE_MACRO, "-D"},        {"-U", VALUE_MACRO, NULL},
    {"-std=", VALUE_WORD, NULL},        {"--std=", VALUE_WORD, "-std="},      {"-stdlib=", VALUE_WORD, NULL},
    {"--target=", VALUE_WORD, NULL},    {"-target", VALUE_WORD, "--target="}, {"-march=", VALUE_WORD, NULL},
    {"-mcpu=", VALUE_WORD, NULL},       {"-mfpu=", VALUE_WORD, NULL},         {"-mabi=", VALUE_WORD, NULL},
    {"-mfloat-abi=", VALUE_WORD, NULL},
};

/* Lists of fnmatch patterns, separated by spaces. */
static const char harmless_switches[] =
    "-ansi -pthread -nostdinc -nostdinc++ -fsigned-char -funsigned-char -fshort-enums -fshort-wchar -fms-extensions "
    "-fexceptions -fno-exceptions -frtti -fno-rtti -fgnu89-inline -fchar8_t -fno-char8_t -fcoroutines -fblocks "
    "-fpack-struct -flax-vector-conversions -fno-operator-names -fno-access-control -fdeclspec -ffreestanding "
    "-m32 -m64 -mthumb -marm -mcmse -msoft-float -mhard-float -msse* -mssse3 -mavx* -mfma* -mf16c -mbmi* -mamx* "
    "-mpopcnt -mlzcnt -maes -mvaes -msha -mpclmul -mvpclmulqdq -mgfni -mmmx -mcrc* -mcx16 -mno-sse* -mno-avx* -mno-fma "
    "-maltivec -mvsx -msimd128";
static const char never_wanted[] =
    "-o* -c -S -E -M* -O* -g -g[!c]* -gcolumn* -v -l* -L* -W* -pedantic* -pg -shared -static -save-temps* "
    "-fsyntax-only "
    "-emit-* -flto* -fsanitize* -fprofile* -fcoverage* --coverage -ftest-coverage -finstrument* -fopenmp* -qopenmp* "
    "-ftrapv -fwrapv -fno-strict-overflow -fno-builtin* -fno-inline* -ffp-model=* -frounding-math -ftrapping-math "
    "-ffp-exception-behavior=* -fcx-* -fdiagnostics* -fcolor-diagnostics -f*-prefix-map=* -fstack-protector* "
    "-ftrivial-auto-var-init=* -ftime-* -fsave-optimization-record* -R*";
static const char reordering[] =
    "-ffast-math -Ofast -fassociative-math -funsafe-math-optimizations -ffp-model=fast -ffp-model=aggressive";
static const char no_reordering[] =
    "-fno-fast-math -fno-associative-math -fno-unsafe-math-optimizations -ffp-model=precise -ffp-model=strict";

/* Clang reads any argument that starts with `@` as a file of more arguments, also one that its driver has split off a
 * flag; and the driver would swap a header for a precompiled one beside it. */
static void keep_valued(Arena *arena, Flags *flags, const ValuedFlag *row, const char *value, const char *folder) {
    const char *flag = row->as ? row->as : row->flag;
    bool starts_plainly = isalnum((unsigned char)value[0]) || value[0] == '_';
    if (!value[0] || value[0] == '-' || (row->kind == VALUE_MACRO && !starts_plainly) ||
        (row->kind == VALUE_WORD && !(starts_plainly && argument_is_plain(value))))
        return;
    if (row->kind == VALUE_HEADER) {
        bool is_here = file_exists(path_join(arena, folder, value));
        const char *words[] = {"-Xclang", flag, "-Xclang", flags_resolve_path(arena, is_here ? folder : NULL, value)};
        for (size_t k = 0; k < COUNT_OF(words); k++)
            VEC_PUSH(arena, flags->kept, words[k]);
        return;
    }
    if (row->kind == VALUE_PATH)
        value = flags_resolve_path(arena, folder, value);
    VEC_PUSH(arena, flags->kept, arena_printf(arena, "%s%s", flag, value));
}

static void note_meaning(Arena *arena, Flags *flags, const char *word) {
    if (argument_matches(word, reordering) || argument_matches(word, no_reordering))
        flags->reorder = argument_matches(word, reordering);
    else if (argument_matches(word, "-fopenmp -fopenmp=* -qopenmp -fiopenmp"))
        flags->openmp = OPENMP_ON;
    else if (argument_matches(word, "-fopenmp-simd -qopenmp-simd") && flags->openmp != OPENMP_ON)
        flags->openmp = OPENMP_SIMD_ONLY;
    else if (text_equal(word, "-fno-openmp"))
        flags->openmp = OPENMP_OFF;
    else if (text_equal(word, "-fsingle-precision-constant")) {
        VEC_PUSH(arena, flags->kept, "-Xclang");
        VEC_PUSH(arena, flags->kept, "-cl-single-precision-constant");
    }
}

/* Returns whether `word` is one of `valued_flags`. */
static bool add_if_valued(Arena *arena, Flags *flags, const char *word, const char *next, const char *folder) {
    for (const ValuedFlag *row = valued_flags; row < valued_flags + COUNT_OF(valued_flags); row++)
        if (text_starts_with(word, row->flag) && (text_equal(word, row->flag) || !flag_takes_next_word(word))) {
            keep_valued(arena, flags, row, flag_takes_next_word(word) ? next : word + strlen(row->flag), folder);
            return true;
        }
    return false;
}

static const char *word_at(const StringList *words, size_t index) {
    return index < words->count ? words->items[index] : "";
}

void flags_add_harmless(Arena *arena, Flags *flags, const StringList *words, const char *folder) {
    for (size_t k = 0; k < words->count; k += 1 + flag_takes_next_word(words->items[k])) {
        const char *word = words->items[k], *next = word_at(words, k + 1);
        note_meaning(arena, flags, word);
        /* This is how CMake names the header behind a precompiled one. */
        if (text_equal(word, "-Xclang") && text_equal(next, "-include") && text_equal(word_at(words, k + 2), "-Xclang"))
            add_if_valued(arena, flags, next, word_at(words, k + 3), folder);
        else if (!add_if_valued(arena, flags, word, next, folder) && argument_is_plain(word) &&
                 argument_matches(word, harmless_switches))
            VEC_PUSH(arena, flags->kept, word);
    }
}

void flags_add_typed(Arena *arena, Flags *flags, const StringList *words) {
    for (size_t k = 0; k < words->count; k += 1 + flag_takes_next_word(words->items[k])) {
        const char *word = words->items[k], *next = word_at(words, k + 1);
        note_meaning(arena, flags, word);
        if (add_if_valued(arena, flags, word, next, NULL) || word[0] != '-' || text_starts_with(word, "-x") ||
            argument_matches(word, never_wanted) || argument_matches(word, reordering))
            continue;
        VEC_PUSH(arena, flags->kept, word);
        if (flag_takes_next_word(word))
            VEC_PUSH(arena, flags->kept, next);
    }
}

const char *flags_value(const Flags *flags, const char *prefix) {
    for (size_t k = flags->kept.count; k-- > 0;)
        if (text_starts_with(flags->kept.items[k], prefix))
            return flags->kept.items[k] + strlen(prefix);
    return NULL;
}
