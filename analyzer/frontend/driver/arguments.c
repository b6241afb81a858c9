#include "analyzer/frontend/driver/arguments.h"

#include "analyzer/system/file.h"
#include "models/base/text.h"

#include <assert.h>
#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

static const char with_next_word[] =
    "-o -x -B -L -l -u -z -T -F -MF -MT -MQ -MJ -e -Xclang -Xlinker -Xassembler -Xpreprocessor -Xanalyzer -Xarch_* "
    "-Xopenmp-target* -Xcuda-* -Xoffload-* -Xsycl-* -mllvm -arch -target --sysroot --param --config -specs -wrapper "
    "-I -D -U -include -include-pch -imacros -isystem -iquote -idirafter -isysroot -iprefix -iwithprefix* -imultilib "
    "-ivfsoverlay -aux-info -dumpbase* -dumpdir -gcc-toolchain -resource-dir -working-directory -framework "
    "--serialize-diagnostics -dependency-file -J -module -module-dir -fintrinsic-modules-path -Xflang -mmlir";

bool argument_matches(const char *word, const char *patterns) {
    char pattern[64];
    while (*patterns) {
        size_t length = strcspn(patterns, " ");
        assert(length < sizeof pattern);
        memcpy(pattern, patterns, length);
        pattern[length] = '\0';
        if (fnmatch(pattern, word, 0) == 0)
            return true;
        patterns += length + (patterns[length] == ' ');
    }
    return false;
}

const char *flags_last(const StringList *flags, const char *patterns) {
    for (size_t k = flags->count; k-- > 0;)
        if (argument_matches(flags->items[k], patterns))
            return flags->items[k];
    return NULL;
}

bool flag_takes_next_word(const char *flag) { return argument_matches(flag, with_next_word); }

bool argument_is_plain(const char *word) {
    for (; *word; word++)
        if (!isalnum((unsigned char)*word) && !strchr("_+-.", *word))
            return false;
    return true;
}

const char *flags_resolve_path(Arena *arena, const char *folder, const char *path) {
    if (folder) {
        const char *here = path_absolute(arena, ".");
        size_t length = strlen(here);
        path = path_absolute(arena, path_join(arena, folder, path));
        if (strncmp(path, here, length) == 0 && (path[length] == '/' || !path[length]))
            path = path[length] ? path + length + 1 : ".";
    }
    return strchr("@-=", path[0]) ? arena_printf(arena, "./%s", path) : path;
}

bool flag_names_language(const char *flag) {
    return argument_matches(flag, "-x -xc -xc-* -xc++* -xcpp-output -xnone -xobjective-* -xassembler* -xcu -xcuda* "
                                  "-xhip* -xcl -xf77* -xf95* -xir");
}

const char *flags_language(const StringList *words, const char *otherwise) {
    for (size_t k = 0; k < words->count; k += 1 + flag_takes_next_word(words->items[k])) {
        const char *word = words->items[k];
        if (!flag_names_language(word))
            continue;
        const char *language = word[2] || k + 1 == words->count ? word + 2 : words->items[k + 1];
        if (language[0] && argument_is_plain(language))
            otherwise = text_equal(language, "none") ? NULL : language;
    }
    return otherwise;
}
