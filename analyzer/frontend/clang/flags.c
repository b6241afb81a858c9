#include "analyzer/frontend/clang/flags.h"

#include "analyzer/frontend/clang/flag_table.h"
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
    {"-I", VALUE_PATH, NULL},
    {"-isystem", VALUE_PATH, NULL},
    {"-iquote", VALUE_PATH, NULL},
    {"-idirafter", VALUE_PATH, NULL},
    {"--sysroot=", VALUE_PATH, NULL},
    {"--sysroot", VALUE_PATH, "--sysroot="},
    {"-isysroot", VALUE_PATH, NULL},
    {"-include", VALUE_HEADER, NULL},
    {"-imacros", VALUE_HEADER, NULL},
    {"-D", VALUE_MACRO, NULL},
    {"-U", VALUE_MACRO, NULL},
    {"-std=", VALUE_WORD, NULL},
    {"--std=", VALUE_WORD, "-std="},
    {"-stdlib=", VALUE_WORD, NULL},
    {"--target=", VALUE_WORD, NULL},
    {"-target", VALUE_WORD, "--target="},
    {"-march=", VALUE_WORD, NULL},
    {"-mcpu=", VALUE_WORD, NULL},
    {"--cuda-gpu-arch=", VALUE_WORD, NULL},
    {"-mfpu=", VALUE_WORD, NULL},
    {"-mabi=", VALUE_WORD, NULL},
    {"-mfloat-abi=", VALUE_WORD, NULL},
    {"-mmcu=", VALUE_WORD, NULL},
    {"-msve-vector-bits=", VALUE_WORD, NULL},
    {"-mrvv-vector-bits=", VALUE_WORD, NULL},
    {"-fpack-struct=", VALUE_WORD, NULL},
    {"-ftemplate-depth=", VALUE_WORD, NULL},
    {"-fconstexpr-depth=", VALUE_WORD, NULL},
    {"-fconstexpr-steps=", VALUE_WORD, NULL},
    {"-fbracket-depth=", VALUE_WORD, NULL},
    {"-flax-vector-conversions=", VALUE_WORD, NULL},
};

/* Lists of fnmatch patterns, separated by spaces. */
static const char reordering[] =
    "-ffast-math -Ofast -fassociative-math -funsafe-math-optimizations -ffp-model=fast -ffp-model=aggressive";
static const char no_reordering[] =
    "-fno-fast-math -fno-associative-math -fno-unsafe-math-optimizations -ffp-model=precise -ffp-model=strict";

/* Clang reads any argument that starts with `@` as a file of more arguments, also one that its driver has split off a
 * flag; and the driver would swap a header for a precompiled one beside it. False if the value is refused. */
static bool keep_valued(Arena *arena, Flags *flags, const ValuedFlag *row, const char *value, const char *folder) {
    const char *flag = row->as ? row->as : row->flag;
    bool starts_plainly = isalnum((unsigned char)value[0]) || value[0] == '_';
    if (!value[0] || value[0] == '-' || (row->kind == VALUE_MACRO && !starts_plainly) ||
        (row->kind == VALUE_WORD && !(starts_plainly && argument_is_plain(value))))
        return false;
    if (row->kind == VALUE_HEADER) {
        bool is_here = file_exists(path_join(arena, folder, value));
        const char *words[] = {"-Xclang", flag, "-Xclang", flags_resolve_path(arena, is_here ? folder : NULL, value)};
        for (size_t k = 0; k < COUNT_OF(words); k++)
            VEC_PUSH(arena, flags->kept, words[k]);
        return true;
    }
    if (row->kind == VALUE_PATH)
        value = flags_resolve_path(arena, folder, value);
    VEC_PUSH(arena, flags->kept, arena_printf(arena, "%s%s", flag, value));
    return true;
}

/* Returns whether `word` is one of the flags that Rafter acts on itself, or respells. */
static bool take_meaning(Arena *arena, Flags *flags, const char *word) {
    if (argument_matches(word, reordering) || argument_matches(word, no_reordering))
        flags->reorder = argument_matches(word, reordering);
    else if (argument_matches(word, "-fopenmp -fopenmp=* -qopenmp -fiopenmp"))
        flags->openmp = OPENMP_ON;
    else if (argument_matches(word, "-fopenmp-simd -qopenmp-simd"))
        flags->openmp = flags->openmp == OPENMP_ON ? OPENMP_ON : OPENMP_SIMD_ONLY;
    else if (text_equal(word, "-fno-openmp"))
        flags->openmp = OPENMP_OFF;
    else if (text_equal(word, "-fsingle-precision-constant"))
        strings_append(arena, &flags->kept, (const char *[]){"-Xclang", "-cl-single-precision-constant"}, 2);
    else /* the models take it that a product and a sum fuse */
        return argument_matches(word, "-ffp-contract=on -ffp-contract=fast*");
    return true;
}

static const ValuedFlag *valued_flag(const char *word) {
    for (const ValuedFlag *row = valued_flags; row < valued_flags + COUNT_OF(valued_flags); row++)
        if (text_starts_with(word, row->flag) && (text_equal(word, row->flag) || !flag_takes_next_word(word)))
            return row;
    return NULL;
}

static const char *word_at(const StringList *words, size_t index) {
    return index < words->count ? words->items[index] : "";
}

/* `-Wp,A,B` is two flags for the preprocessor, whose `-MD` takes a file. */
static void add_for_preprocessor(Arena *arena, Flags *flags, const char *word, const char *folder) {
    StringList words = {0};
    for (char *rest = arena_strdup(arena, word + strlen("-Wp,")); rest;) {
        const char *piece = strsep(&rest, ",");
        VEC_PUSH(arena, words, argument_matches(piece, "-MD -MMD") ? "-MF" : piece);
    }
    flags_add_harmless(arena, flags, &words, folder);
}

/* Takes the flag at `at` if it is known to be safe or idle, and returns whether it is. */
static bool add_if_known(Arena *arena, Flags *flags, const StringList *words, size_t at, const char *folder) {
    const char *word = words->items[at], *next = word_at(words, at + 1);
    if (flag_steers_optimiser(word))
        VEC_PUSH(arena, flags->optimisation, word);
    const ValuedFlag *row = text_equal(word, "-mfpu=auto") ? NULL : valued_flag(word);
    if (row)
        return keep_valued(arena, flags, row, flag_takes_next_word(word) ? next : word + strlen(row->flag), folder);
    if (text_starts_with(word, "-Wp,")) {
        add_for_preprocessor(arena, flags, word, folder);
        return true;
    }
    if (argument_matches(word, "-Xclang -Xpreprocessor"))
        return take_meaning(arena, flags, next) || flag_class(next) == FLAG_UNWANTED;
    if (take_meaning(arena, flags, word) || flag_names_language(word))
        return true;
    FlagClass class = flag_class(word);
    if (class == FLAG_SWITCH)
        VEC_PUSH(arena, flags->kept, word);
    return class == FLAG_SWITCH || class == FLAG_UNWANTED;
}

static void drop(Arena *arena, Flags *flags, const char *word, const char *next) {
    if (*word && flag_class(argument_matches(word, "-Xclang -Xpreprocessor") ? next : word) != FLAG_NO_BEARING)
        strings_add_once(arena, &flags->dropped,
                         flag_takes_next_word(word) && *next ? arena_printf(arena, "%s %s", word, next) : word);
}

void flags_add_harmless(Arena *arena, Flags *flags, const StringList *words, const char *folder) {
    for (size_t k = 0; k < words->count; k += 1 + flag_takes_next_word(words->items[k])) {
        const char *word = words->items[k], *next = word_at(words, k + 1);
        /* This is how CMake names a precompiled header, and the header behind it. */
        if (text_equal(word, "-Xclang") && argument_matches(next, "-include -include-pch") &&
            text_equal(word_at(words, k + 2), "-Xclang")) {
            StringList plain = {0};
            strings_append(arena, &plain, (const char *[]){next, word_at(words, k + 3)}, 2);
            flags_add_harmless(arena, flags, &plain, folder);
            k += 2;
        } else if (!add_if_known(arena, flags, words, k, folder))
            drop(arena, flags, word, next);
    }
}

/* A flag that the user types makes good its loss from a build. */
static void restore(Arena *arena, Flags *flags, const char *flag) {
    StringList left = {0};
    VEC_EACH (dropped, flags->dropped)
        if (!text_equal(*dropped, flag))
            VEC_PUSH(arena, left, *dropped);
    flags->dropped = left;
}

void flags_add_typed(Arena *arena, Flags *flags, const StringList *words) {
    for (size_t k = 0; k < words->count; k += 1 + flag_takes_next_word(words->items[k])) {
        const char *word = words->items[k], *next = word_at(words, k + 1);
        bool has_value = flag_takes_next_word(word);
        bool is_for_clang = text_equal(word, "-Xclang") && !text_equal(next, "-fopenmp");
        if (!strchr("-@", word[0]) || (!is_for_clang && add_if_known(arena, flags, words, k, NULL)))
            continue;
        if (valued_flag(word) || argument_matches(word, "@* -x* -ffp-contract=*")) {
            drop(arena, flags, word, next);
            continue;
        }
        restore(arena, flags, has_value ? arena_printf(arena, "%s %s", word, next) : word);
        strings_append(arena, &flags->kept, (const char *[]){word, next}, 1 + has_value);
    }
}

const char *flags_value(const Flags *flags, const char *prefix) {
    for (size_t k = flags->kept.count; k-- > 0;)
        if (text_starts_with(flags->kept.items[k], prefix))
            return flags->kept.items[k] + strlen(prefix);
    return NULL;
}
