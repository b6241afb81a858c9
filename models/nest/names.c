#include "models/nest/names.h"

#include "models/base/text.h"

#include <ctype.h>
#include <string.h>

/* How a name is written out to be searched. There is a space before and after each word. */
typedef enum {
    AS_LAST_WORDS, /* `config.numHeads` is " num Heads ", and `NVar` " NVar " */
    AS_ALL_WORDS,  /* `grid::MPIInit` is " grid MPI Init " */
    AS_ONE_WORD,
} NameForm;

/* A name suggests a guess if it holds one of the patterns, in any case. */
static const struct {
    NameForm spelling;
    const char *patterns[20];
} guesses[] = {
    [NAMED_FEW] = {AS_LAST_WORDS,
                   {" batch", " comp ", " ncomp", " components ", " fields ", " nfields ", " nvar", " vars ", " ndim",
                    " dims ", " stages ", " layers ", " heads ", " order ", " degree ", " species ", " reg ",
                    " regions ", " materials "}},
    [NAMED_CHANNELS] = {AS_LAST_WORDS,
                        {"channel", " chan ", " nchan", " filters ", " cin ", " cout ", " head ", " classes ", " d ",
                         " dim "}},
    [NAMED_TAPS] = {AS_LAST_WORDS, {"taps "}},
    [NAMED_RADIUS] = {AS_LAST_WORDS, {" radius ", " halo ", " ghost", " nghost", " pad ", " padding "}},
    [NAMED_TILE] = {AS_LAST_WORDS, {" tile"}},
    [NAMED_WINDOW] = {AS_LAST_WORDS, {" kh ", " kw ", " kd ", " ksize ", " kernel ", " fh ", " fw "}},
    [NAMED_STEP] = {AS_LAST_WORDS, {" stride", " step ", " dilation"}},
    [NAMED_DIAGNOSTIC] = {AS_LAST_WORDS, {" debug", " dbg ", " verbos", " tracing ", " timeron ", " viz ", " dump "}},
    [NAMED_WEIGHTS] = {AS_ONE_WORD, {" w ", " w_", "weight", "filter", "kernel"}},
    [NAMED_INITIALISER] = {AS_ALL_WORDS, {" init ", " initialize ", " initialise "}},
    [NAMED_SET_UP_OR_CHECK] = {AS_ALL_WORDS,
                               {" setup ", " set up ", " create ", " load ", " read ", " check", " verif", " validat",
                                " print ", " write ", " show ", " dump "}},
};

static const char *last_identifier(const char *name) {
    for (const char *c = name; *c; c++)
        if (strchr(".>:", *c) && c[1])
            name = c + 1;
    return name;
}

static const char *spell(Arena *arena, const char *name, NameForm spelling) {
    if (spelling == AS_ONE_WORD)
        return arena_printf(arena, " %s ", name);
    const unsigned char *start = (const unsigned char *)(spelling == AS_LAST_WORDS ? last_identifier(name) : name);
    Text words = {.arena = arena};
    for (const unsigned char *c = start; *c; c++) {
        bool begins = c == start || !isalpha(c[-1]) ||
                      (isupper(*c) && (islower(c[-1]) || (spelling == AS_ALL_WORDS && islower(c[1]))));
        if (isalpha(*c)) {
            text_append(&words, " ", begins);
            text_append(&words, (const char *)c, 1);
        }
    }
    text_append(&words, " ", 1);
    return text_string(&words);
}

bool name_suggests(const char *name, NameGuess guess) {
    Arena arena = {0};
    const char *words = spell(&arena, name, guesses[guess].spelling);
    bool found = false;
    for (size_t p = 0; !found && p < COUNT_OF(guesses[guess].patterns) && guesses[guess].patterns[p]; p++)
        found = strcasestr(words, guesses[guess].patterns[p]);
    arena_release(&arena);
    return found;
}
