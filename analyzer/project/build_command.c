#include "analyzer/project/build_command.h"

#include "analyzer/config/words.h"
#include "analyzer/frontend/driver/arguments.h"
#include "analyzer/frontend/drivers.h"
#include "models/base/text.h"

#include <fnmatch.h>
#include <string.h>

enum { MOST_RESPONSE_BYTES = 8 << 20 };

static bool matches(const char *text, const char *pattern) { return fnmatch(pattern, text, FNM_EXTMATCH) == 0; }

static size_t skip_launchers(const StringList *words) {
    size_t at = 0;
    for (; at + 1 < words->count; at++) {
        const char *name = path_name(words->items[at]);
        if (text_equal(name, "rafter") && text_equal(words->items[at + 1], "cc")) {
            at++;
            if (at + 1 < words->count && words->items[at + 1][0] == '-')
                while (at + 1 < words->count && !text_equal(words->items[at], "--"))
                    at++;
        } else if (!matches(name, "@(ccache|sccache|distcc|icecc|buildcache|env|nice)") &&
                   !matches(words->items[at], "+([A-Z_])=*"))
            break;
    }
    return at;
}

/* `-x c` does, and `-x c-header`, which makes no code, does not. */
static bool names_driver(const char *language) {
    const Driver *driver = driver_for_language(language);
    return driver && text_equal(language, driver->language);
}

BuildCommand build_command_read(Arena *arena, const StringList *words) {
    size_t first = skip_launchers(words);
    BuildCommand command = {.compiler = first < words->count ? words->items[first] : NULL, .makes_code = true};
    bool is_value = false, is_forced = false;
    for (size_t k = first + 1; k < words->count; k++) {
        const char *word = words->items[k];
        VEC_PUSH(arena, command.flags, word);
        if (is_value ? text_equal(words->items[k - 1], "-x") : text_starts_with(word, "-x") && word[2])
            is_forced = names_driver(is_value ? word : word + 2);
        else if (!is_value && word[0] != '-' && word[0] != '@' && (is_forced || driver_is_source(word)))
            VEC_PUSH(arena, command.sources, word);
        else if (!is_value && matches(word, "@(-E|-M|-MM|-fsyntax-only|-###|--version|--help|-print-*)"))
            command.makes_code = false;
        is_value = !is_value && flag_takes_next_word(word);
    }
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
