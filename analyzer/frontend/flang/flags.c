/* flags.c: which files are Fortran, and the flags that Flang gets. Only those in the tables here ever reach it, whoever
 * gives them, so none can run, load or write anything. */
#include "analyzer/frontend/flang/flang.h"

#include "analyzer/frontend/clang/flags.h"
#include "analyzer/frontend/driver/arguments.h"
#include "models/base/text.h"

#include <stdlib.h>
#include <string.h>

static const char fixed_names[] = "*.f *.F *.for *.FOR *.ftn *.FTN *.f77 *.F77 *.fpp *.FPP";
static const char free_names[] = "*.[fF]9[05] *.[fF]0[38] *.[fF]18";
static const char preprocessed_names[] = "*.F *.FOR *.FTN *.F[0-9][0-9] *.fpp *.FPP";
static const char columns_flag[] = "-ffixed-line-length=";

/* GNU's, Flang's, Intel's and NVIDIA's spellings, and Flang's for the same. */
static const struct {
    const char *patterns, *flag;
} translations[] = {
    {"-ffixed-form -fixed -nofree -Mfixed -Mnofree", "-ffixed-form"},
    {"-ffree-form -free -nofixed -Mfree -Mfreeform", "-ffree-form"},
    {"-cpp -fpp -Mpreprocess", "-cpp"},
    {"-nocpp -nofpp -fpreprocessed", "-nocpp"},
    {"-fdefault-real-8 -r8 -Mr8 -autodouble", "-fdefault-real-8"},
    {"-r8 -Mr8 -autodouble -fdefault-double-8", "-fdefault-double-8"},
    {"-fdefault-integer-8 -i8 -Mi8", "-fdefault-integer-8"},
    {"-fimplicit-none -implicitnone", "-fimplicit-none"},
    {"-fbackslash", "-fbackslash"},
    {"-fno-automatic -save -Msave", "-fno-automatic"},
    {"-ffixed-line-length-none -ffixed-line-length=none", "-ffixed-line-length=0"},
    {"-extend-source -extend_source -132 -Mextend", "-ffixed-line-length=132"},
};

static const char no_bearing[] =
    "-fopenacc -J* -module* -fintrinsic-modules-path=* -Mnomain -std=* -ffree-line-length* -fallow-argument-mismatch "
    "-fallow-invalid-boz -fconvert=* "
    "-frecord-marker=* -fbacktrace -fno-backtrace -fcheck=* -fbounds-check -fcheck-* -ffpe-* -finit-* -frecursive "
    "-fautomatic -fmax-stack-var-size=* -fstack-arrays -fno-stack-arrays -fcray-pointer -fdollar-ok -fno-range-check "
    "-frange-check -fprotect-parens -fno-protect-parens -ffrontend-* -fno-frontend-* -fno-second-underscore "
    "-funderscoring -fmax-array-constructor=* -fversion-loops-for-stride -fdec* -fall-intrinsics -fsign-zero "
    "-traceback -Minfo* -Mbounds -heap-arrays -fpe[0-9]";

static bool is_fortrans(Arena *arena, const char *word, StringList *own) {
    size_t before = own->count;
    for (size_t k = 0; k < COUNT_OF(translations); k++)
        if (argument_matches(word, translations[k].patterns))
            VEC_PUSH(arena, *own, translations[k].flag);
    if (argument_matches(word, "-ffixed-line-length[-=][0-9]*"))
        VEC_PUSH(arena, *own,
                 arena_printf(arena, "%s%ld", columns_flag, strtol(word + strlen(columns_flag), NULL, 10)));
    return own->count > before || argument_matches(word, no_bearing);
}

/* The rest are read as a C compiler's are. */
static void add_flags(Arena *arena, Flags *flags, StringList *own, const StringList *words, const char *folder) {
    StringList others = {0};
    for (size_t k = 0; k < words->count; k++) {
        const char *word = words->items[k];
        if (argument_matches(word, "-J -module -module-dir -fintrinsic-modules-path"))
            k++;
        else if (argument_matches(word, "-Xflang -mmlir") && k + 1 < words->count)
            VEC_PUSH(arena, flags->dropped, arena_printf(arena, "%s %s", word, words->items[++k]));
        else if (flag_takes_next_word(word) && k + 1 < words->count)
            strings_append(arena, &others, &words->items[k++], 2);
        else if (!is_fortrans(arena, word, own))
            VEC_PUSH(arena, others, word);
    }
    flags_add_harmless(arena, flags, &others, folder);
}

static void configure(Arena *arena, const GivenFlags *given, Compilation *compilation) {
    Flags flags = {.openmp = given->compiler ? OPENMP_OFF : OPENMP_UNSAID};
    StringList own = {0};
    VEC_PUSH(arena, own, argument_matches(compilation->path, fixed_names) ? "-ffixed-form" : "-ffree-form");
    VEC_PUSH(arena, own, argument_matches(compilation->path, preprocessed_names) ? "-cpp" : "-nocpp");
    const StringList *lists[] = {&given->build, &given->config, &given->typed};
    const char *folders[] = {given->build_folder, given->config_folder, NULL};
    for (size_t k = 0; k < COUNT_OF(lists); k++) {
        const char *language = flags_language(lists[k], "");
        if (language && text_starts_with(language, "f77"))
            VEC_PUSH(arena, own, "-ffixed-form");
        if (language && text_ends_with(language, "-cpp-input"))
            VEC_PUSH(arena, own, "-cpp");
        add_flags(arena, &flags, &own, lists[k], folders[k]);
        compilation->openacc |= flags_last(lists[k], "-fopenacc -acc -acc=* -hacc -h=acc") != NULL;
    }
    if (!flags_last(&own, "-fdefault-real-8")) /* Flang refuses the one without the other */
        VEC_EACH (flag, own)
            *flag = text_equal(*flag, "-fdefault-double-8") ? "-w" : *flag;
    VEC_EACH (flag, flags.kept)
        if (argument_matches(*flag, "-I?*"))
            VEC_PUSH(arena, own, arena_printf(arena, "-I%s", path_absolute(arena, *flag + strlen("-I"))));
        else if (argument_matches(*flag, "-isystem?*"))
            VEC_PUSH(arena, own, arena_printf(arena, "-I%s", path_absolute(arena, *flag + strlen("-isystem"))));
        else if (argument_matches(*flag, "-[DU]?*"))
            VEC_PUSH(arena, own, *flag);
        else if (argument_matches(*flag, "-m[!l]* -ml[!l]*")) /* the processor's, for the expected times */
            VEC_PUSH(arena, flags.optimisation, *flag);
    if (flags.openmp == OPENMP_ON)
        VEC_PUSH(arena, own, "-D_OPENMP=201511");
    compilation->flags = own;
    compilation->dropped = flags.dropped;
    compilation->optimisation = flags.optimisation;
    compilation->compiler = given->compiler;
    compilation->openmp = flags.openmp;
    compilation->reorder = flags.reorder;
}

SourceForm flang_form(const Compilation *compilation) {
    const char *columns = flags_last(&compilation->flags, "-ffixed-line-length=*");
    return (SourceForm){text_equal(flags_last(&compilation->flags, "-ffixed-form -ffree-form"), "-ffixed-form"),
                        columns ? (int)strtol(columns + strlen(columns_flag), NULL, 10) : FIXED_COLUMNS,
                        compilation->openmp == OPENMP_ON};
}

void flang_read_all_columns(Arena *arena, Compilation *compilation) {
    StringList flags = {0};
    strings_append(arena, &flags, compilation->flags.items, compilation->flags.count);
    VEC_PUSH(arena, flags, "-ffixed-line-length=0");
    compilation->flags = flags;
}

StringList flang_include_folders(Arena *arena, const Compilation *compilation, const char *including) {
    StringList folders = {0};
    VEC_PUSH(arena, folders, path_folder(arena, path_absolute(arena, including)));
    strings_add_once(arena, &folders, path_folder(arena, path_absolute(arena, compilation->path)));
    VEC_EACH (flag, compilation->flags)
        if (text_starts_with(*flag, "-I"))
            strings_add_once(arena, &folders, *flag + strlen("-I"));
    return folders;
}

static bool takes(const char *path, const char *compiler) {
    (void)compiler;
    return argument_matches(path, fixed_names) || argument_matches(path, free_names);
}

const Driver flang_driver = {.name = "Fortran",
                             .language = "f95",
                             .spellings = "f95* f77*",
                             .editor_id = "fortran",
                             .headers = "",
                             .family = LANGUAGE_FORTRAN,
                             .takes = takes,
                             .configure = configure,
                             .compile = flang_compile,
                             .index = flang_index};
