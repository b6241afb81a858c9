#include "models/rewrite/steps.h"

#include "models/base/text.h"
#include "models/rewrite/rewriter.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

struct StepParser {
    Arena *arena;
    Step *step;
    const char *at; /* in the step's text */
    Error *err;
};

static bool is_name_start(char c) { return isalpha((unsigned char)c) || c == '_' || c == '$' || (c & 0x80); }
static bool is_name_part(char c) { return is_name_start(c) || isdigit((unsigned char)c); }

static char peek(StepParser *parser) {
    while (isspace((unsigned char)*parser->at))
        parser->at++;
    return *parser->at;
}

static bool accept(StepParser *parser, char c) {
    if (peek(parser) != c)
        return false;
    parser->at++;
    return true;
}

static bool fail(StepParser *parser, const char *problem) {
    return error_set(parser->err, NO_LOC, "in the step `%.200s`: %s", parser->step->typed, problem);
}

static bool fail_expecting(StepParser *parser, const char *wanted) {
    if (!peek(parser))
        return fail(parser, arena_printf(parser->arena, "expected %s at its end", wanted));
    return fail(parser, arena_printf(parser->arena, "expected %s, found `%.40s`", wanted, parser->at));
}

static bool expect(StepParser *parser, char c, const char *wanted) {
    return accept(parser, c) || fail_expecting(parser, wanted);
}

/* An array's name may be a path, such as `m->data`, `s.x`, `f%u`, `ns::a` or `rows[]`. */
static const char *name_end(const char *at, bool is_path) {
    if (is_name_start(*at) || (is_path && (*at == '(' || *at == '*')))
        while (is_name_part(*at) || (is_path && *at && strchr(".->:[]()*#%", *at)))
            at++;
    return at;
}

/* NULL if there is none. */
static const char *take_name(StepParser *parser, bool is_path) {
    peek(parser);
    const char *start = parser->at;
    parser->at = name_end(start, is_path);
    return parser->at == start ? NULL : arena_strndup(parser->arena, start, (size_t)(parser->at - start));
}

static bool parse_number(StepParser *parser, const char *what, int64_t least, int64_t *number) {
    if (!isdigit((unsigned char)peek(parser)))
        return fail_expecting(parser, what);
    for (*number = 0; isdigit((unsigned char)*parser->at); parser->at++) {
        *number = *number * 10 + (*parser->at - '0');
        if (*number > STEP_MAX_NUMBER)
            return fail(parser, arena_printf(parser->arena, "%s can be at most %" PRId64, what, STEP_MAX_NUMBER));
    }
    if (*number < least)
        return fail(parser, arena_printf(parser->arena, "%s must be at least %" PRId64, what, least));
    return true;
}

static bool add_number(StepParser *parser, StepItem *item, const char *what, int64_t least) {
    return parse_number(parser, what, least, &item->numbers[item->number_count++]);
}

static bool parse_place(StepParser *parser, StepItem *item) {
    int64_t line = 0, column = 0;
    if (!parse_number(parser, "a line number", 1, &line) ||
        (accept(parser, ':') && !parse_number(parser, "a column", 1, &column)))
        return false;
    item->line = (int)line;
    item->column = (int)column;
    return true;
}

static bool parse_loop(StepParser *parser, StepItem *item) {
    item->name = take_name(parser, false);
    if (accept(parser, '@'))
        return parse_place(parser, item);
    return item->name || fail_expecting(parser, "a loop's variable");
}

static bool parse_loop_or_line(StepParser *parser, StepItem *item) {
    return isdigit((unsigned char)peek(parser)) ? parse_place(parser, item) : parse_loop(parser, item);
}

static bool parse_tile(StepParser *parser, StepItem *item) {
    if (!parse_loop(parser, item))
        return false;
    if (!accept(parser, '='))
        return true;
    do {
        if (item->number_count == TILE_MAX_LEVELS)
            return fail(parser, arena_printf(parser->arena, "there can be at most %d levels", TILE_MAX_LEVELS));
        if (!add_number(parser, item, "a tile size", 1))
            return false;
        int last = item->number_count - 1;
        if (last > 0 && item->numbers[last] > item->numbers[last - 1])
            return fail(parser, "an inner tile cannot be larger than the tile around it");
    } while (accept(parser, '/'));
    return true;
}

static bool parse_unroll(StepParser *parser, StepItem *item) {
    enum { MOST_COPIES = 16 };
    if (!parse_loop(parser, item) || !expect(parser, '=', "`=`") || !add_number(parser, item, "a factor", 2))
        return false;
    return item->numbers[0] <= MOST_COPIES ||
           fail(parser, arena_printf(parser->arena, "the factor can be at most %d", MOST_COPIES));
}

static bool parse_array(StepParser *parser, StepItem *item) {
    item->name = take_name(parser, true);
    return item->name || fail_expecting(parser, "an array's name");
}

static bool name_precision(StepParser *parser, const char *name, Precision *precision) {
    static const struct {
        const char *name;
        Precision precision;
    } synonyms[] = {{"double", PRECISION_FP64},  {"float", PRECISION_FP32},   {"half", PRECISION_FP16},
                    {"float64", PRECISION_FP64}, {"float32", PRECISION_FP32}, {"float16", PRECISION_FP16},
                    {"bfloat16", PRECISION_BF16}};
    if (!name)
        return fail_expecting(parser, "a type");
    StringList names = {0};
    for (*precision = 0; *precision < PRECISION_COUNT; ++*precision) {
        if (strcasecmp(name, precision_name(*precision)) == 0)
            return true;
        VEC_PUSH(parser->arena, names, precision_name(*precision));
    }
    for (size_t k = 0; k < COUNT_OF(synonyms); k++)
        if (strcasecmp(name, synonyms[k].name) == 0) {
            *precision = synonyms[k].precision;
            return true;
        }
    return fail(parser, arena_printf(parser->arena, "`%.40s` is not a type; the types are %s", name,
                                     strings_join(parser->arena, &names, ", ")));
}

static bool parse_precision(StepParser *parser, StepItem *item) {
    return name_precision(parser, take_name(parser, false), &item->precision);
}

static bool parse_type(StepParser *parser, StepItem *item) {
    const char *word = take_name(parser, true);
    if (!word || !accept(parser, '='))
        return name_precision(parser, word, &item->precision);
    item->name = word;
    return parse_precision(parser, item) && (!accept(parser, '/') || add_number(parser, item, "a group's size", 1));
}

static bool parse_sparse(StepParser *parser, StepItem *item) {
    if (!parse_array(parser, item) || !expect(parser, '=', "`=`") ||
        !add_number(parser, item, "the number of elements kept", 1) || !expect(parser, ':', "`:`") ||
        !add_number(parser, item, "a group's size", 2))
        return false;
    if (item->numbers[1] > 64)
        return fail(parser, "a group can have at most 64 elements");
    return item->numbers[0] < item->numbers[1] || fail(parser, "fewer elements must be kept than a group has");
}

static bool parse_region(StepParser *parser, StepItem *item) {
    if (!parse_array(parser, item) || !expect(parser, '=', "`=`"))
        return false;
    item->region = take_name(parser, true);
    return item->region || fail_expecting(parser, "a region's name");
}

static bool parse_pad(StepParser *parser, StepItem *item) {
    return parse_array(parser, item) && expect(parser, '=', "`=`") &&
           add_number(parser, item, "a number of elements", 0);
}

static const StepInfo kinds[STEP_KIND_COUNT] = {
    [STEP_TILE] = {"tile", "`tile i=32,j=32`, `tile z,y=4` or `tile i@12=256/32`", parse_tile, .fewest = 1,
                   .separator = '/', .move_code = step_tile, .reshapes = true},
    [STEP_ORDER] = {"order", "`order i,k,j`", parse_loop, .fewest = 2, .move_code = step_order, .reshapes = true},
    [STEP_FUSE] = {"fuse", "`fuse` or `fuse 12,13`", parse_loop_or_line, .move_code = step_fuse, .reshapes = true},
    [STEP_DROP] = {"drop", "`drop scaled,shifted`", parse_array, .fewest = 1, .move_code = step_drop},
    [STEP_TYPE] = {"type", "`type fp16`, `type w=int8` or `type w=int4/128`", parse_type, .fewest = 1,
                   .has_precision = true, .separator = '/', .change_storage = step_type},
    [STEP_COMPUTE] = {"compute", "`compute int8`", parse_precision, .fewest = 1, .most = 1, .has_precision = true},
    [STEP_SPARSE] = {"sparse", "`sparse w=2:4`", parse_sparse, .fewest = 1, .separator = ':',
                     .change_storage = step_sparse},
    [STEP_PLACE] = {"place", "`place w=flash`", parse_region, .fewest = 1, .change_storage = step_place},
    [STEP_PAD] = {"pad", "`pad a=8`", parse_pad, .fewest = 1, .change_storage = step_pad},
    [STEP_STREAM] = {"stream", "`stream out`", parse_array, .fewest = 1, .change_storage = step_stream},
    [STEP_SPLIT] = {"split", "`split p`", parse_array, .fewest = 1, .move_code = step_split},
    [STEP_TRANSPOSE] = {"transpose", "`transpose b`", parse_array, .fewest = 1, .move_code = step_transpose},
    [STEP_SKEW] = {"skew", "`skew t; tile t=8,y=32,x=512`", parse_loop, .fewest = 1, .most = 1, .move_code = step_skew,
                   .reshapes = true},
    [STEP_UNROLL] = {"unroll", "`unroll i=4`", parse_unroll, .fewest = 1, .most = 1, .move_code = step_unroll,
                     .reshapes = true},
};

const StepInfo *step_info(StepKind kind) { return &kinds[kind]; }

bool step_can_spell(const char *name, bool is_path) {
    if (!name)
        return false;
    const char *end = name_end(name, is_path);
    return end != name && !*end;
}

static bool same_name(const StepItem *a, const StepItem *b) {
    return text_equal(a->name, b->name) && a->line == b->line && a->column == b->column;
}

static bool check_items(StepParser *parser, const StepInfo *info) {
    const Step *step = parser->step;
    bool has_size = false;
    VEC_EACH (item, step->items) {
        has_size |= item->number_count > 0;
        for (const StepItem *other = step->items.items; other != item; other++)
            if (same_name(item, other))
                return fail(parser, item->name ? arena_printf(parser->arena, "`%.40s` is named twice", item->name)
                                               : "it says the same thing twice");
    }
    if (step->kind == STEP_TILE && !has_size)
        return fail(parser, "no loop is given a tile size");
    if (step->items.count < info->fewest || (step->kind == STEP_FUSE && step->items.count == 1))
        return fail(parser, "it needs at least two loops");
    return !info->most || step->items.count <= info->most ||
           fail(parser, info->reshapes ? "it takes only one loop" : "it takes only one type");
}

static bool parse_items(StepParser *parser, const StepInfo *info) {
    if (!peek(parser) && info->fewest == 0)
        return true;
    do {
        StepItem item = {0};
        if (!info->parse_item(parser, &item))
            return false;
        VEC_PUSH(parser->arena, parser->step->items, item);
    } while (accept(parser, ','));
    return (!peek(parser) || fail_expecting(parser, "`,` or `;`")) && check_items(parser, info);
}

static bool parse_step(Arena *arena, Step *step, Error *err) {
    StepParser parser = {arena, step, step->typed, err};
    const char *word = take_name(&parser, false);
    StringList words = {0};
    for (step->kind = 0; step->kind < STEP_KIND_COUNT; step->kind++) {
        const StepInfo *info = &kinds[step->kind];
        if (word && strcasecmp(word, info->word) == 0)
            return parse_items(&parser, info) || error_remedy(err, "write it like %s", info->example);
        VEC_PUSH(arena, words, info->word);
    }
    error_set(err, NO_LOC, "`%.200s` is not a rewrite step", step->typed);
    return error_remedy(err, "a step starts with one of %s",
                        strings_nearest(arena, &words, word ? word : "", STEP_KIND_COUNT));
}

bool steps_parse(Arena *arena, const char *text, StepList *steps, Error *err) {
    text = text ? text : "";
    if (strlen(text) > STEPS_MAX_BYTES)
        return error_set(err, NO_LOC, "the rewrite steps are longer than %d bytes", STEPS_MAX_BYTES);
    for (;;) {
        text += strspn(text, "; \t\r\n\f\v");
        if (!*text)
            return true;
        if (steps->count == STEPS_MAX_COUNT)
            return error_set(err, NO_LOC, "there are more than %d rewrite steps", STEPS_MAX_COUNT);
        size_t length = strcspn(text, ";");
        while (isspace((unsigned char)text[length - 1]))
            length--;
        Step step = {.typed = arena_strndup(arena, text, length)};
        if (!parse_step(arena, &step, err))
            return false;
        VEC_PUSH(arena, *steps, step);
        text += length;
    }
}

const char *steps_substitute(Arena *arena, const char *text, const char *name, int64_t value) {
    Text result = {.arena = arena};
    char before = '\0';
    while (*text) {
        size_t length = 1;
        while (is_name_part(text[0]) && is_name_part(text[length]))
            length++;
        if (before && strchr("=/:", before) && length == strlen(name) && strncmp(text, name, length) == 0)
            text_printf(&result, "%" PRId64, value);
        else
            text_append(&result, text, length);
        if (!isspace((unsigned char)*text))
            before = *text;
        text += length;
    }
    return text_string(&result);
}

const char *step_item_name(Arena *arena, const StepItem *item) {
    Text text = {.arena = arena};
    text_printf(&text, "%s", item->name ? item->name : "");
    if (item->line)
        text_printf(&text, "@%d", item->line);
    if (item->column)
        text_printf(&text, ":%d", item->column);
    return text_string(&text);
}

const char *step_print(Arena *arena, const Step *step) {
    if (step->typed)
        return step->typed;
    const StepInfo *info = &kinds[step->kind];
    Text text = {.arena = arena};
    text_printf(&text, "%s", info->word);
    VEC_EACH (item, step->items) {
        const char *name = step_item_name(arena, item);
        const char *value = info->has_precision ? precision_name(item->precision) : item->region;
        bool is_bare_line = info->parse_item == parse_loop_or_line && *name == '@';
        text_printf(&text, "%c%s", item == step->items.items ? ' ' : ',', name + is_bare_line);
        if (value)
            text_printf(&text, "%s%s", *name ? "=" : "", value);
        for (int k = 0; k < item->number_count; k++)
            text_printf(&text, "%c%" PRId64, k || value ? info->separator : '=', item->numbers[k]);
    }
    return text_string(&text);
}

const char *steps_print(Arena *arena, StepList steps) {
    StringList texts = {0};
    VEC_EACH (step, steps)
        VEC_PUSH(arena, texts, step_print(arena, step));
    return strings_join(arena, &texts, "; ");
}

void step_add(Arena *arena, Step *step, StepItem item) {
    VEC_EACH (other, step->items)
        if (same_name(other, &item))
            return;
    VEC_PUSH(arena, step->items, item);
}

StepList steps_join(Arena *arena, StepList first, StepList second) {
    first.capacity = first.count;
    VEC_EACH (step, second)
        VEC_PUSH(arena, first, *step);
    return first;
}

StepList steps_append(Arena *arena, StepList steps, Step step) {
    return step.items.count ? steps_join(arena, steps, (StepList){&step, 1, 1}) : steps;
}

bool steps_include(StepList steps, StepKind kind) {
    VEC_EACH (step, steps)
        if (step->kind == kind)
            return true;
    return false;
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_items(const StepItem *a, const StepItem *b) {
    int order = a->id != b->id ? COMPARE(a->id, b->id) : COMPARE(a->precision, b->precision);
    order = order ? order : COMPARE(a->number_count, b->number_count);
    for (int k = 0; !order && k < TILE_MAX_LEVELS; k++)
        order = COMPARE(b->numbers[k], a->numbers[k]);
    return order ? order : strcmp(a->region ? a->region : "", b->region ? b->region : "");
}

static int compare_steps(const Step *a, const Step *b) {
    int order = COMPARE(b->kind, a->kind);
    for (size_t k = 0; !order && k < a->items.count && k < b->items.count; k++)
        order = compare_items(&a->items.items[k], &b->items.items[k]);
    return order ? order : COMPARE(a->items.count, b->items.count);
}

int steps_compare(StepList a, StepList b) {
    int order = 0;
    for (size_t k = 0; !order && k < a.count && k < b.count; k++)
        order = compare_steps(&a.items[k], &b.items[k]);
    return order ? order : COMPARE(a.count, b.count);
}
