#include "analyzer/project/dialects.h"

#include "analyzer/config/words.h"
#include "analyzer/frontend/driver/arguments.h"
#include "analyzer/system/file.h"
#include "models/base/text.h"

#include <string.h>

enum { MOST_OPTIONS_BYTES = 1 << 20, MOST_OPTIONS_FILES = 16 };

typedef enum {
    SPELL_WORDS,   /* `as` is the words that stand for the flag */
    SPELL_VALUE,   /* `as` goes before the flag's value, which is what its pattern's `*` matches */
    SPELL_INPUT,   /* `as` is a word before the value, which is a source file */
    SPELL_LIST,    /* as SPELL_VALUE, for each of the values between commas */
    SPELL_NESTED,  /* the values are command lines */
    SPELL_FILE,    /* the values are files of flags */
    SPELL_UNKNOWN, /* it stays as it is, whatever later rows say */
} SpellingKind;

/* A flag whose value is the next word is looked up as `FLAG=VALUE`. The first row that matches holds. */
typedef struct {
    const char *patterns, *as;
    SpellingKind kind;
} FlagSpelling;

#define SPELLINGS(rows) rows, COUNT_OF(rows)

typedef struct {
    const char *compilers; /* patterns of their names */
    const char *implied;   /* what the compiler does unasked */
    const char *valued;    /* the flags whose value may be the next word */
    const FlagSpelling *rows;
    size_t row_count;
    bool has_slashes; /* `/x` is `-x`, and GCC's flags mean other things */
} Dialect;

static const FlagSpelling intel[] = {
    {"-x[hH][oO][sS][tT]", "-march=native", SPELL_WORDS},
    {"-xCORE-AVX512 -xcore-avx512 -xCOMMON-AVX512 -xcommon-avx512", "-march=skylake-avx512", SPELL_WORDS},
    {"-xCORE-AVX2 -xcore-avx2", "-march=haswell", SPELL_WORDS},
    {"-xAVX -xavx -xCORE-AVX-I", "-mavx", SPELL_WORDS},
    {"-xSSE4.2 -xsse4.2 -xATOM_SSE4.2", "-msse4.2", SPELL_WORDS},
    {"-xSSE4.1 -xsse4.1", "-msse4.1", SPELL_WORDS},
    {"-xSSE3 -xsse3", "-msse3", SPELL_WORDS},
    {"-xSSSE3 -xssse3", "-mssse3", SPELL_WORDS},
    {"-xSKYLAKE-AVX512 -xskylake-avx512", "-march=skylake-avx512", SPELL_WORDS},
    {"-xCASCADELAKE -xcascadelake", "-march=cascadelake", SPELL_WORDS},
    {"-xICELAKE-SERVER -xicelake-server", "-march=icelake-server", SPELL_WORDS},
    {"-xSAPPHIRERAPIDS -xsapphirerapids", "-march=sapphirerapids", SPELL_WORDS},
    {"-openmp -qopenmp -qopenmp=parallel", "-fopenmp", SPELL_WORDS},
    {"-qno-openmp", "-fno-openmp", SPELL_WORDS},
    {"-fp-model=fast* -fast", "-fassociative-math", SPELL_WORDS},
    {"-fp-model=precise -fp-model=strict -fp-model=source -fp-model=consistent", "-fno-fast-math", SPELL_WORDS},
    {"-no-fma", "-ffp-contract=off", SPELL_WORDS},
    {"-Zp*", "-fpack-struct=", SPELL_VALUE},
    {"-xSSE2 -ax* -ip -no-ip -ipo* -no-ipo -qopt-* -qno-opt-* -diag-* -w[0-9denr]* -debug* -traceback -unroll* -vec* "
     "-no-vec -simd -prec-* -no-prec-* -fimf-* -ftz -no-ftz -fma -fp-speculation* -fp-model=*except -restrict "
     "-ansi-alias -no-ansi-alias -fno-alias -fargument-noalias -inline-* -qmkl* -mkl* -qtbb -tbb -qipp* -prof-* -sox "
     "-align -qoverride-limits",
     "", SPELL_WORDS},
};

static const FlagSpelling nvc[] = {
    {"-mp -mp=*", "-fopenmp", SPELL_WORDS},
    {"-nomp", "-fno-openmp", SPELL_WORDS},
    {"-fast -fastsse -Mfprelaxed*", "-fassociative-math", SPELL_WORDS},
    {"-Kieee", "-fno-fast-math", SPELL_WORDS},
    {"-Mnofma", "-ffp-contract=off", SPELL_WORDS},
    {"-Mfcon", "-fsingle-precision-constant", SPELL_WORDS},
    {"-Muchar", "-funsigned-char", SPELL_WORDS},
    {"-Mschar", "-fsigned-char", SPELL_WORDS},
    {"-tp=host -tp=native", "-march=native", SPELL_WORDS},
    {"-tp=zen", "-march=znver1", SPELL_WORDS},
    {"-tp=zen*", "-march=znver", SPELL_VALUE},
    {"-tp=skylake", "-march=skylake-avx512", SPELL_WORDS},
    {"-tp=neoverse*", "-mcpu=neoverse", SPELL_VALUE},
    {"-c99", "-std=gnu99", SPELL_WORDS},
    {"-c11", "-std=gnu11", SPELL_WORDS},
    {"-c17 -c18", "-std=gnu17", SPELL_WORDS},
    {"--c++*", "-std=c++", SPELL_VALUE},
    {"--preinclude=*", "-include", SPELL_VALUE},
    {"-tp=px -Minfo* -Mneginfo* -Minform* -Mvect* -Mnovect -Munroll* -Mnounroll -Minline* -Mautoinline* -Mipa* -Mfma "
     "-Mcache_align -M*flushz -M*daz -Mlre* -Mpre -M*prefetch* -Msafeptr* -M*frame -Mbounds -Mlarge_arrays -Knoieee "
     "-Ktrap=* -gpu=* -noacc -traceback --diag_* --display_error_number --brief_diagnostics -noswitcherror",
     "", SPELL_WORDS},
    {"-tp=*", "-march=", SPELL_VALUE},
};

static const FlagSpelling nvcc[] = {
    {"-Xcompiler=* --compiler-options=*", NULL, SPELL_NESTED},
    {"-optf=* --options-file=*", NULL, SPELL_FILE},
    {"-D=* --define-macro=* -D*", "-D", SPELL_LIST},
    {"-U=* --undefine-macro=* -U*", "-U", SPELL_LIST},
    {"-I=* --include-path=* -I*", "-I", SPELL_LIST},
    {"-isystem=* --system-include=*", "-isystem", SPELL_LIST},
    {"-include=* --pre-include=*", "-include", SPELL_LIST},
    {"-std=* --std=*", "-std=", SPELL_VALUE},
    {"-x=* --x=*", "-x", SPELL_VALUE},
    /* Most are about device code, which C and C++ files do not have. */
    {"-arch=* --gpu-* -code=* -gencode=* --generate-* -ccbin=* --compiler-bindir=* -Xptxas=* --ptxas-options=* "
     "-Xcudafe=* -Xnvlink=* -Xfatbin=* -Xlinker=* -forward-unknown-* --forward-unknown-* --expt-* -expt-* "
     "--extended-lambda -rdc=* --relocatable-device-code=* -dc -G -lineinfo -use_fast_math --use_fast_math -fmad=* "
     "--fmad=* -ftz=* --ftz=* -prec-* --prec-* -maxrregcount=* --maxrregcount=* -cudart=* --cudart=* --threads=* -t=* "
     "--default-stream=* -diag-* --diag-* -Werror=* --Werror=* --compile --output-file=* -allow-unsupported-compiler",
     "", SPELL_WORDS},
};

static const FlagSpelling cray[] = {
    {"-h=omp -homp", "-fopenmp", SPELL_WORDS},
    {"-h=noomp -hnoomp", "-fno-openmp", SPELL_WORDS},
    {"-h=std=* -hstd=*", "-std=", SPELL_VALUE},
    {"-h=c99 -hc99", "-std=c99", SPELL_WORDS},
    {"-h=fp[01] -hfp[01] -ffp=0", "-fno-fast-math", SPELL_WORDS},
    {"-h=fp[2-4] -hfp[2-4] -ffp=[34]", "-fassociative-math", SPELL_WORDS},
    {"-h*,*", NULL, SPELL_UNKNOWN},
    {"-h*vector[0-3] -h*scalar[0-3] -h*ipa[0-5] -h*cache[0-3] -h*unroll[0-2] -h*list=* -h*msgs -hpic -hPIC -h=pic "
     "-h=PIC -hgnu -h=gnu -h*noacc -h*aggress -ffp=[12] -fsave-loopmark -fsave-decompile -dynamic -craype-verbose",
     "", SPELL_WORDS},
};

static const FlagSpelling microsoft[] = {
    {"-D=* -D*", "-D", SPELL_VALUE},
    {"-U=* -U*", "-U", SPELL_VALUE},
    {"-I=* -I*", "-I", SPELL_VALUE},
    {"-external:I=* -external:I* -imsvc=* -imsvc*", "-isystem", SPELL_VALUE},
    {"-FI=* -FI*", "-include", SPELL_VALUE},
    {"-std:c++latest", "-std=c++2b", SPELL_WORDS},
    {"-std:*", "-std=", SPELL_VALUE},
    {"-TP", "-xc++", SPELL_WORDS},
    {"-TC", "-xc", SPELL_WORDS},
    {"-Tp=* -Tp*", "-xc++", SPELL_INPUT},
    {"-Tc=* -Tc*", "-xc", SPELL_INPUT},
    {"-openmp -openmp:* -Qopenmp -Qiopenmp", "-fopenmp", SPELL_WORDS},
    {"-openmp-", "-fno-openmp", SPELL_WORDS},
    {"-fp:fast*", "-fassociative-math", SPELL_WORDS},
    {"-fp:precise -fp:strict", "-fno-fast-math", SPELL_WORDS},
    {"-arch:AVX512", "-march=skylake-avx512", SPELL_WORDS},
    {"-arch:AVX2", "-march=haswell", SPELL_WORDS},
    {"-arch:AVX", "-mavx", SPELL_WORDS},
    {"-J", "-funsigned-char", SPELL_WORDS},
    {"-Zp", "-fpack-struct", SPELL_WORDS},
    {"-Zp*", "-fpack-struct=", SPELL_VALUE},
    {"-E -EP -P -Zs", "-E", SPELL_WORDS},
    {"-clang:*", "", SPELL_VALUE},
    {"-- --driver-mode=cl -c -nologo -O* -W* -w* -external:* -F[adeimopRrSC]* -M[DTP]* -LD* -Z[i7Iofm]* -EH* "
     "-G[ALRSTFfswyd]* -Gm- -RTC* "
     "-Y[cu]* -bigobj -utf-8 -permissive* -showIncludes* -sdl* -guard:* -diagnostics:* -errorReport:* -analyze* -JMC* "
     "-Zc:__cplusplus -Zc:inline -Zc:wchar_t -Zc:forScope -Zc:preprocessor -arch:SSE* -favor:* -Qvec* -Qspectre* "
     "-fp:except* -fp:contract -sourceDependencies=* -Brepro",
     "", SPELL_WORDS},
};

static const Dialect dialects[] = {
    {"cl cl.exe CL.exe CL.EXE clang-cl* icl icl.exe ic*x-cl*", "--driver-mode=cl -fms-extensions",
     "-D -U -I -FI -external:I -imsvc -Tp -Tc -sourceDependencies", SPELLINGS(microsoft), true},
    {"icc* icpc* icx* icpx* mpiic* ifort* ifx* mpiif*", "-fassociative-math", "-fp-model -diag-disable -diag-error",
     SPELLINGS(intel), false},
    {"nvcc nvcc.exe nvcc_wrapper", "",
     "-Xcompiler --compiler-options -optf --options-file -D --define-macro -U --undefine-macro -I --include-path "
     "-isystem --system-include -include --pre-include -std --std -x --x -arch --gpu-architecture -code --gpu-code "
     "-gencode --generate-code -ccbin --compiler-bindir -Xptxas --ptxas-options -Xcudafe -Xnvlink -Xfatbin -Xlinker "
     "-rdc -maxrregcount --maxrregcount -cudart --cudart --threads -t --default-stream -diag-suppress --diag-suppress "
     "-Werror --Werror --output-file",
     SPELLINGS(nvcc), false},
    {"nvc nvc++ pgcc pgc++ nvfortran pgfortran pgf[79][057]", "", "-tp --preinclude --diag_suppress", SPELLINGS(nvc),
     false},
    {"craycc crayCC craycxx crayftn", "", "-h", SPELLINGS(cray), false},
};

typedef struct {
    Arena *arena;
    const Dialect *dialect;
    bool is_wrapper; /* of an unknown compiler, so the flags of all that are like GCC are taken */
    const char *folder;
    int files_read;
    StringList out;
} Translation;

static void translate(Translation *translation, const StringList *words);

/* What the last `*` of the first pattern that matches stands for. The patterns have no other wildcard. */
static const char *value_of(Arena *arena, const char *word, const char *patterns) {
    for (char *rest = arena_strdup(arena, patterns); rest;) {
        const char *pattern = strsep(&rest, " ");
        if (argument_matches(word, pattern))
            return word + strcspn(pattern, "*");
    }
    return "";
}

static bool read_options_file(Translation *translation, const char *name, StringList *words) {
    const char *path = path_join(translation->arena, translation->folder, name);
    Bytes content;
    return translation->files_read++ < MOST_OPTIONS_FILES && file_is_ordinary(path) &&
           file_read(translation->arena, path, MOST_OPTIONS_BYTES, &content, &(Error){0}) &&
           words_split(translation->arena, content.bytes, words);
}

/* A comma after a backslash separates nothing. */
static StringList split_list(Arena *arena, const char *list) {
    StringList items = {0};
    while (*list) {
        Text item = {.arena = arena};
        for (; *list && *list != ','; list++)
            text_append(&item, text_starts_with(list, "\\,") ? ++list : list, 1);
        list += *list == ',';
        VEC_PUSH(arena, items, text_string(&item));
    }
    return items;
}

/* False if some of the flag is not understood. */
static bool respell(Translation *translation, const FlagSpelling *row, const char *word) {
    Arena *arena = translation->arena;
    if (row->kind == SPELL_WORDS)
        return words_split(arena, row->as, &translation->out);
    const char *value = value_of(arena, word, row->patterns);
    if (row->kind == SPELL_VALUE) {
        VEC_PUSH(arena, translation->out, arena_printf(arena, "%s%s", row->as, value));
        return true;
    }
    if (row->kind == SPELL_INPUT) {
        strings_append(arena, &translation->out, (const char *[]){row->as, value}, 2);
        return true;
    }
    StringList items = split_list(arena, value), inner = {0};
    bool ok = true;
    VEC_EACH (item, items)
        if (row->kind == SPELL_LIST)
            VEC_PUSH(arena, translation->out, arena_printf(arena, "%s%s", row->as, *item));
        else
            ok &= row->kind == SPELL_FILE ? read_options_file(translation, *item, &inner)
                                          : words_split(arena, *item, &inner);
    if (row->kind == SPELL_FILE)
        translate(translation, &inner);
    else
        strings_append(arena, &translation->out, inner.items, inner.count);
    return ok;
}

/* How many words `dialect` has taken from `words` at `at`; 0 if the flag is not its own. */
static size_t translate_flag(Translation *translation, const Dialect *dialect, const StringList *words, size_t at) {
    Arena *arena = translation->arena;
    const char *word = words->items[at];
    if (dialect->has_slashes && word[0] == '/' && !file_is_ordinary(word))
        word = arena_printf(arena, "-%s", word + 1);
    size_t count = 1 + (argument_matches(word, dialect->valued) && at + 1 < words->count);
    if (count > 1)
        word = arena_printf(arena, "%s=%s", word, words->items[at + 1]);
    for (const FlagSpelling *row = dialect->rows; row < dialect->rows + dialect->row_count; row++)
        if (argument_matches(word, row->patterns)) {
            if (row->kind == SPELL_UNKNOWN || !respell(translation, row, word))
                VEC_PUSH(arena, translation->out, word);
            return count;
        }
    if (count == 1 && (word == words->items[at] || !dialect->has_slashes))
        return 0;
    /* With a slash, no flag of GCC's is mistaken for it. */
    VEC_PUSH(arena, translation->out, dialect->has_slashes ? arena_printf(arena, "-/%s", word + 1) : word);
    return count;
}

static void translate(Translation *translation, const StringList *words) {
    for (size_t at = 0, count; at < words->count; at += count) {
        count = translation->dialect ? translate_flag(translation, translation->dialect, words, at) : 0;
        for (const Dialect *other = dialects; translation->is_wrapper && other < dialects + COUNT_OF(dialects); other++)
            if (!count && !other->has_slashes && other->rows != nvcc)
                count = translate_flag(translation, other, words, at);
        if (count)
            continue;
        count = 1 + (flag_takes_next_word(words->items[at]) && at + 1 < words->count);
        strings_append(translation->arena, &translation->out, words->items + at, count);
    }
}

StringList dialect_translate(Arena *arena, const char *compiler, const StringList *words, const char *folder) {
    Translation translation = {.arena = arena, .folder = folder};
    const char *name = path_name(compiler);
    for (const Dialect *dialect = dialects; dialect < dialects + COUNT_OF(dialects); dialect++)
        if (argument_matches(name, dialect->compilers) && !argument_matches(name, "iccarm* iccr* iccavr*") &&
            !translation.dialect)
            translation.dialect = dialect;
    if (strings_contain(words, "--driver-mode=cl"))
        translation.dialect = dialects;
    translation.is_wrapper = !translation.dialect && !argument_matches(name, "*gcc* *g++* *clang* *gfortran* *flang*");
    if (translation.dialect)
        words_split(arena, translation.dialect->implied, &translation.out);
    translate(&translation, words);
    return translation.out;
}
