#include "models/sizes/roles.h"

#include "models/base/text.h"
#include "models/nest/names.h"
#include "models/nest/tree.h"

/* The ways in which a size is used. */
enum {
    IN_TEST = 1 << 0,
    IN_ADDRESS = 1 << 1,
    SCALES_ITERATOR = 1 << 2, /* in an address */
    SCALES_ROW = 1 << 3,      /* the same, with a deeper iterator beside it */
    RAISES_TRIPS = 1 << 4,    /* of any loop */
    LOWERS_TRIPS = 1 << 5,
    BOUNDS_DATA = 1 << 6, /* raises the trips of a loop that moves through an array, and is no window */
    BOUNDS_WINDOW = 1 << 7,
    BOUNDS_NESTED_WINDOW = 1 << 8,
    BOUNDS_INNER = 1 << 9,  /* raises the trips of a loop inside another */
    IS_SYMMETRIC = 1 << 10, /* as r is in -r <= x <= r, or r <= x < n - r */
    DIVIDES = 1 << 11,
    SCALES_BOUND = 1 << 12, /* multiplies an iterator in a bound or test */
    IN_LOG = 1 << 13,
    IN_EXPONENT = 1 << 14,
    WIDENS_BAND = 1 << 15,      /* lowers the start of a loop whose two ends move with another */
    BOUNDS_BOX = 1 << 16,       /* raises the trips of a loop whose bounds hold no iterator */
    DIVIDES_ROW = 1 << 17,      /* a quotient of sizes alone, with it as divisor, is in an address */
    STEPS_OVER_TILES = 1 << 18, /* is in what another size divides */
    SCALES_TESTED = 1 << 19,    /* multiplies an iterator in a test */
    BOUNDS_PEERS = 1 << 20,     /* raises the trips of a loop that sends or receives a message in each */
    SHORTENS_LOOP = 1 << 21,    /* is subtracted in an upper bound */
    BOUNDS_OUTERMOST = 1 << 22, /* raises the trips of an outermost loop that moves through an array */
    REPEATS_SOLVER = 1 << 23,   /* raises the trips of a loop around many others, none of which moves with it */
    BOUNDS_REALS = 1 << 24,     /* raises the trips of a loop that computes on reals or moves them */
    IN_ALLOCATION = 1 << 25,
    COUNTS_INPUT = 1 << 26, /* raises the trips of a simple outermost loop that reads or prints */
    WALKS_REALS = 1 << 27,  /* raises those of any other that has reals, and moves through an array */
};

enum { SOLVER_LOOPS = 16, READER_LOOPS = 4 };

typedef struct {
    bool moves;       /* some address, or the bound of a loop that moves, depends on its iterator */
    bool slides;      /* some address adds it to an outer iterator */
    bool has_sliding; /* a loop inside it slides */
    bool has_access, has_reals, has_loop, communicates;
    bool moves_inner; /* `moves`, in a loop inside it */
    int inner_loops;
} LoopUse;

typedef struct {
    unsigned *uses;
    SizeRole *roles;
    const bool *is_step; /* for each size, once a first survey has found any; else NULL */
    bool has_flops;      /* in some loop */
    int depth;
    const Node *loops[NEST_MAX_DEPTH];
    LoopUse loop_uses[NEST_MAX_DEPTH];
} UseSurvey;

static void mark(UseSurvey *survey, const Expr *e, unsigned use) {
    if (e->kind == EXPR_SIZE)
        survey->uses[e->value] |= use;
    for (size_t k = 0; expr_has(e, EXPR_SIZE) && k < e->count; k++)
        mark(survey, e->args[k], use);
}

/* Marks the sizes with which `e` rises, and those with which it falls. */
static void mark_trend(UseSurvey *survey, const Expr *e, unsigned rising, unsigned falling) {
    if (e->kind == EXPR_SIZE)
        survey->uses[e->value] |= rising;
    bool is_quotient = e->kind == EXPR_FLOOR_DIV || e->kind == EXPR_TRUNC_DIV;
    if (is_quotient)
        mark(survey, e->args[1], DIVIDES);
    if (is_quotient && e->args[1]->kind == EXPR_SIZE && !expr_mentions(e->args[0], e->args[1]))
        mark(survey, e->args[0], STEPS_OVER_TILES);
    if (e->kind == EXPR_LOG || e->kind == EXPR_POWER)
        mark(survey, e->args[0], e->kind == EXPR_LOG ? IN_LOG : IN_EXPONENT);
    for (size_t k = e->kind == EXPR_SELECT; expr_has(e, EXPR_SIZE) && k < (is_quotient ? 1 : e->count); k++) {
        bool flips = e->kind == EXPR_SUM && e->coefficients[k] < 0;
        if (e->kind == EXPR_PRODUCT && e->args[k]->kind == EXPR_SIZE && expr_has(e, EXPR_ITERATOR))
            mark(survey, e->args[k], SCALES_BOUND | (rising == IN_TEST ? SCALES_TESTED : 0));
        else
            mark_trend(survey, e->args[k], flips ? falling : rising, flips ? rising : falling);
    }
}

/* The deepest loop whose iterator is in `e`; -1 if there is none. */
static int deepest_loop(const UseSurvey *survey, const Expr *e) {
    int k = expr_has(e, EXPR_ITERATOR) ? survey->depth - 1 : -1;
    while (k >= 0 && !expr_mentions(e, survey->loops[k]->loop.iterator))
        k--;
    return k;
}

/* The factors of `monomial` other than one iterator and any steps; -1 if one is no size, or is not in `other`. */
static int shared_factors(const UseSurvey *survey, const Expr *monomial, const Expr *other) {
    int shared = 0, iterators = 0;
    for (size_t f = 0; monomial->kind == EXPR_PRODUCT && f < monomial->count; f++) {
        const Expr *factor = monomial->args[f];
        if (factor->kind != EXPR_SIZE)
            iterators++;
        else if (survey->is_step && survey->is_step[factor->value])
            continue;
        else if (expr_mentions(other, factor))
            shared++;
        else
            return -1;
    }
    return iterators == 1 || monomial->kind == EXPR_ITERATOR ? shared : -1;
}

/* Whether two terms are iterators with the same factors, but for the sign and for steps. */
static bool move_alike(const UseSurvey *survey, ExprTerm a, ExprTerm b) {
    if (a.coefficient != b.coefficient && a.coefficient != -b.coefficient)
        return false;
    int shared = shared_factors(survey, a.monomial, b.monomial);
    return shared >= 0 && shared == shared_factors(survey, b.monomial, a.monomial);
}

static void survey_address(UseSurvey *survey, const Expr *offset) {
    mark(survey, offset, IN_ADDRESS);
    int deepest = deepest_loop(survey, offset);
    for (size_t t = 0; t < expr_term_count(offset); t++) {
        ExprTerm term = expr_term(offset, t);
        int level = deepest_loop(survey, term.monomial);
        for (size_t f = 0; level >= 0 && term.monomial->kind == EXPR_PRODUCT && f < term.monomial->count; f++) {
            const Expr *factor = term.monomial->args[f];
            if ((factor->kind == EXPR_FLOOR_DIV || factor->kind == EXPR_TRUNC_DIV) && !expr_has(factor, EXPR_ITERATOR))
                mark(survey, factor->args[1], DIVIDES_ROW);
            if (factor->kind != EXPR_SIZE)
                continue;
            survey->uses[factor->value] |= SCALES_ITERATOR | (level < deepest ? SCALES_ROW : 0);
            if (survey->roles[factor->value].depth < level)
                survey->roles[factor->value].depth = level;
        }
        for (size_t other = 0; level > 0 && other < expr_term_count(offset); other++) {
            int other_level = deepest_loop(survey, expr_term(offset, other).monomial);
            if (other_level >= 0 && other_level < level && move_alike(survey, term, expr_term(offset, other)))
                survey->loop_uses[level].slides = true;
        }
    }
}

static void note_movement(UseSurvey *survey, const Expr *e) {
    for (int k = 0; k < survey->depth; k++) {
        LoopUse *use = &survey->loop_uses[k];
        if (!use->moves_inner && expr_mentions(e, survey->loops[k]->loop.iterator)) {
            use->moves = true;
            use->moves_inner = k + 1 < survey->depth;
        }
    }
}

static void mark_symmetric(UseSurvey *survey, const Loop *loop) {
    for (size_t t = 0; t < expr_term_count(loop->lower); t++) {
        ExprTerm low = expr_term(loop->lower, t);
        for (size_t u = 0; low.monomial->kind == EXPR_SIZE && u < expr_term_count(loop->upper); u++)
            if (expr_term(loop->upper, u).monomial == low.monomial &&
                expr_term(loop->upper, u).coefficient == -low.coefficient)
                mark(survey, low.monomial, IS_SYMMETRIC);
    }
}

/* A size that both ends of a loop move with, as `first` in `first <= i < first + n`, only shifts it. */
static void mark_upper(UseSurvey *survey, const Loop *loop, unsigned raises) {
    if (loop->lower->kind != EXPR_SIZE || loop->upper->kind != EXPR_SUM) {
        mark_trend(survey, loop->upper, raises,
                   LOWERS_TRIPS | (expr_has(loop->upper, EXPR_ITERATOR) ? 0 : SHORTENS_LOOP));
        return;
    }
    for (size_t t = 0; t < expr_term_count(loop->upper); t++) {
        ExprTerm term = expr_term(loop->upper, t);
        if (term.monomial != loop->lower || term.coefficient != expr_divisor(loop->upper))
            mark_trend(survey, term.monomial, term.coefficient > 0 ? raises : LOWERS_TRIPS,
                       term.coefficient > 0 ? LOWERS_TRIPS : raises);
    }
}

static void survey_body(UseSurvey *survey, const NodeList *body);

static void survey_loop(UseSurvey *survey, const Node *node) {
    const Loop *loop = &node->loop;
    survey->loops[survey->depth] = node;
    survey->loop_uses[survey->depth++] = (LoopUse){0};
    survey_body(survey, &loop->body);
    LoopUse use = survey->loop_uses[--survey->depth];
    if (use.moves) {
        note_movement(survey, loop->lower);
        note_movement(survey, loop->upper);
    }
    LoopUse *around = survey->depth ? &survey->loop_uses[survey->depth - 1] : &(LoopUse){0};
    unsigned raises = RAISES_TRIPS | (survey->depth ? BOUNDS_INNER : 0);
    if (use.slides)
        raises |= BOUNDS_WINDOW | (use.has_sliding ? BOUNDS_NESTED_WINDOW : 0);
    else if (use.moves || (!use.has_access && !survey->depth))
        raises |= BOUNDS_DATA;
    raises |= use.moves && !survey->depth ? BOUNDS_OUTERMOST : 0;
    raises |= use.communicates && use.moves && !use.has_loop ? BOUNDS_PEERS : 0;
    raises |= use.inner_loops >= SOLVER_LOOPS && !use.moves_inner ? REPEATS_SOLVER : 0;
    raises |= use.has_reals ? BOUNDS_REALS : 0;
    if (loop->has_effects && !survey->depth)
        raises |= use.inner_loops <= READER_LOOPS ? COUNTS_INPUT : 0;
    else
        raises |= use.has_reals && use.moves ? WALKS_REALS : 0;
    around->has_reals |= use.has_reals;
    around->inner_loops += 1 + use.inner_loops;
    around->has_loop = true;
    around->has_sliding = around->has_sliding || use.slides;
    around->has_access = around->has_access || use.has_access;
    int moving_ends = expr_has(loop->lower, EXPR_ITERATOR) + expr_has(loop->upper, EXPR_ITERATOR);
    raises |= moving_ends ? 0 : BOUNDS_BOX;
    mark_upper(survey, loop, raises);
    mark_trend(survey, loop->lower, LOWERS_TRIPS, raises | (moving_ends == 2 ? WIDENS_BAND : 0));
    mark_symmetric(survey, loop);
}

static void survey_body(UseSurvey *survey, const NodeList *body) {
    VEC_EACH (item, *body) {
        const Node *node = *item;
        if (node->kind == NODE_LOOP && survey->depth < NEST_MAX_DEPTH) {
            survey_loop(survey, node);
        } else if (node->kind == NODE_GUARD) {
            mark_trend(survey, node->guard.condition, IN_TEST, IN_TEST);
            survey_body(survey, &node->guard.body);
        } else if (node->kind == NODE_ACCESS) {
            const Access *access = &node->access;
            survey_address(survey, expr_has(access->offset, EXPR_DATA) ? access->orderly_offset : access->offset);
            note_movement(survey, access->offset);
            if (access->array->bytes)
                mark(survey, access->array->bytes, IN_ALLOCATION);
            if (survey->depth) {
                survey->loop_uses[survey->depth - 1].has_access = true;
                survey->loop_uses[survey->depth - 1].has_reals |= !precision_is_integer(access->element);
            }
        } else if (node->kind == NODE_OPERATION && survey->depth && operation_flops(&node->operation)) {
            survey->loop_uses[survey->depth - 1].has_reals = survey->has_flops = true;
        } else if (node->kind == NODE_NOTE && node->note.code == NOTE_COMMUNICATION && survey->depth) {
            survey->loop_uses[survey->depth - 1].communicates = true;
        }
    }
}

static Role role_by_name(const char *name) {
    static const Role roles[] = {
        [NAMED_FEW] = ROLE_FEW,       [NAMED_CHANNELS] = ROLE_CHANNELS, [NAMED_TAPS] = ROLE_TAPS,
        [NAMED_RADIUS] = ROLE_RADIUS, [NAMED_TILE] = ROLE_TILE,         [NAMED_WINDOW] = ROLE_WINDOW};
    for (NameGuess guess = 0; guess < COUNT_OF(roles); guess++)
        if (name_suggests(name, guess))
            return roles[guess];
    return ROLE_EXTENT;
}

/* `named` is what the name suggests, or ROLE_EXTENT. It only chooses among roles that have the same uses. */
static Role role_of_variable(const Size *size, unsigned uses, Role named) {
    if (size->bits == 1)
        return ROLE_FLAG;
    if (uses & IN_EXPONENT)
        return uses & (RAISES_TRIPS | IN_ADDRESS) ? ROLE_EXPONENT : ROLE_FLAG;
    if (uses & DIVIDES && (uses & (SCALES_BOUND | SCALES_ITERATOR) || !(uses & (BOUNDS_DATA | IN_TEST)))) {
        if (!(uses & (SCALES_BOUND | BOUNDS_INNER)) && uses & SCALES_ITERATOR && named != ROLE_TILE)
            return ROLE_STEP;
        return named == ROLE_FEW || uses & DIVIDES_ROW ? ROLE_PARTS
               : uses & STEPS_OVER_TILES               ? ROLE_OUTER_TILE
                                                       : ROLE_TILE;
    }
    if (uses & IS_SYMMETRIC || (uses & WIDENS_BAND && !(uses & BOUNDS_BOX)))
        return ROLE_RADIUS;
    if (uses & BOUNDS_DATA)
        return uses & IN_LOG          ? ROLE_POWER_OF_2
               : named != ROLE_EXTENT ? named
               : uses & DIVIDES       ? ROLE_PARTS
                                      : ROLE_EXTENT;
    if (uses & BOUNDS_WINDOW)
        return named == ROLE_RADIUS ? named : uses & BOUNDS_NESTED_WINDOW ? ROLE_WINDOW : ROLE_TAPS;
    if (uses & RAISES_TRIPS)
        return uses & IN_LOG            ? ROLE_POWER_OF_2
               : !(uses & LOWERS_TRIPS) ? ROLE_REPEATS
               : uses & DIVIDES         ? ROLE_STEP
                                        : ROLE_START;
    if (uses & SCALES_ITERATOR && !(uses & SHORTENS_LOOP))
        return ROLE_PITCH;
    if (uses & DIVIDES) /* so it is not 0 */
        return ROLE_STEP;
    if (uses & (LOWERS_TRIPS | IN_ADDRESS))
        return named == ROLE_RADIUS ? named : ROLE_START;
    return uses & SCALES_BOUND ? ROLE_STEP : ROLE_FLAG;
}

/* A loop that runs until the data says so either walks an array, as a whole or row by row, or iterates. */
static Role role_of_trips(unsigned uses) {
    if (uses & BOUNDS_INNER)
        return ROLE_INNER_TRIPS;
    return uses & BOUNDS_DATA && uses & IN_ADDRESS ? ROLE_EXTENT : uses & BOUNDS_DATA ? ROLE_INNER_TRIPS : ROLE_REPEATS;
}

static Role role_of_size(const Size *size, unsigned uses, Role named) {
    if (uses & BOUNDS_PEERS && size->kind != SIZE_TRIP_CAP)
        return ROLE_FEW;
    if (size->kind == SIZE_VARIABLE && size->used)
        return role_of_variable(size, uses, named);
    if (size->kind == SIZE_VARIABLE) /* it has uses only if it is the bound that trip counts follow */
        return uses ? role_of_trips(uses) : ROLE_FLAG;
    return size->kind == SIZE_TRIP_CAP ? ROLE_TRIP_CAP : role_of_trips(uses);
}

typedef struct {
    UseSurvey *survey;
    bool in_few, in_many; /* a loop around has few iterations by its name; one has many */
} Grouping;

static void regard_bound(const Expr *size, void *context) {
    Grouping *grouping = context;
    Role *role = &grouping->survey->roles[size->value].role;
    if (*role == ROLE_INNER_TRIPS && grouping->survey->uses[size->value] & BOUNDS_DATA && grouping->in_few &&
        !grouping->in_many)
        *role = ROLE_EXTENT;
    grouping->in_few = grouping->in_few || *role == ROLE_FEW;
    grouping->in_many = grouping->in_many || *role <= ROLE_EXPONENT;
}

/* Where data is split into a few groups, such as the regions of a mesh, the length of a group is the extent. */
static void find_groups(Grouping around, const NodeList *body) {
    VEC_EACH (node, *body) {
        Grouping inside = around;
        if ((*node)->kind == NODE_LOOP)
            expr_each((*node)->loop.upper, EXPR_SIZE, regard_bound, &inside);
        if (node_body(*node))
            find_groups(inside, node_body(*node));
    }
}

/* The loops around a place in the nest. */
typedef struct {
    const SizeRole *roles;
    bool *is_weighty; /* for each size */
    size_t widths[NEST_MAX_DEPTH];
    const Expr *extents[NEST_MAX_DEPTH]; /* iterators */
    int width_count, extent_count;
    bool is_extent; /* the loop being entered */
} Widths;

static void regard_width(const Expr *size, void *context) {
    Widths *around = context;
    Role role = around->roles[size->value].role;
    if (role == ROLE_CHANNELS && around->width_count < NEST_MAX_DEPTH)
        around->widths[around->width_count++] = (size_t)size->value;
    around->is_extent |= role <= ROLE_EXPONENT || role == ROLE_WINDOW;
}

/* False if what the loop does moves through an extent. */
static bool enter_widths(Widths *around, const Loop *loop) {
    int widths = around->width_count;
    around->is_extent = false;
    expr_each(loop->upper, EXPR_SIZE, regard_width, around);
    if (around->is_extent && (around->width_count || around->extent_count == NEST_MAX_DEPTH))
        return false;
    if (around->is_extent)
        around->extents[around->extent_count++] = loop->iterator;
    for (int k = 0; !widths && around->width_count && k < around->extent_count; k++)
        if (nodes_move_with(&loop->body, around->extents[k]))
            return false;
    return true;
}

/* Where a product runs over two widths and through no extent, as a layer does for one token, the weights are the data.
 */
static void find_weights(const Widths *around, const NodeList *body) {
    VEC_EACH (item, *body) {
        const Node *node = *item;
        if (node_body(node)) {
            Widths inside = *around;
            if (node->kind != NODE_LOOP || enter_widths(&inside, &node->loop))
                find_weights(&inside, node_body(node));
        }
        bool multiplies =
            node->kind == NODE_OPERATION && (node->operation.op_class == OP_MUL || node->operation.op_class == OP_FMA);
        for (int k = 0; multiplies && around->width_count > 1 && k < around->width_count; k++)
            around->is_weighty[around->widths[k]] = true;
    }
}

/* A program has sizes for what it allocates, and a loop that its data ends is not what makes it large, unless
 * that loop counts the items of the input for later loops to go over. */
static void regard_trips(const Nest *nest, const unsigned *uses, SizeRole *roles) {
    bool has_extent = false;
    for (size_t s = 0; s < nest->sizes.count; s++)
        has_extent |= nest->sizes.items[s].kind == SIZE_VARIABLE && roles[s].role == ROLE_EXTENT;
    for (size_t s = 0; s < nest->sizes.count; s++) {
        if (nest->sizes.items[s].kind != SIZE_TRIPS)
            continue;
        if (uses[s] & COUNTS_INPUT && uses[s] & WALKS_REALS)
            roles[s].role = ROLE_EXTENT;
        else if (has_extent && roles[s].role == ROLE_EXTENT && !roles[s].is_by_name)
            roles[s].role = ROLE_INNER_TRIPS;
    }
}

/* In a numerical program, what is not allocated for and counts no reals is book-keeping: a text, a list of options, the
 * probes of a hash table. */
static void demote_book_keeping(const Nest *nest, const UseSurvey *survey) {
    for (size_t s = 0; survey->has_flops && s < nest->sizes.count; s++) {
        const Size *size = &nest->sizes.items[s];
        bool is_allocated = survey->uses[s] & IN_ALLOCATION && !text_ends_with(size->name, ".size()");
        if (survey->roles[s].role == ROLE_EXTENT && !is_allocated && !(survey->uses[s] & BOUNDS_REALS))
            survey->roles[s].role = size->kind == SIZE_TRIPS ? ROLE_INNER_TRIPS : ROLE_REPEATS;
    }
}

/* In `y * stride + r` and `i * pitch + j` the sizes have the same use. A step is named like one, and the sum is held
 * against a limit or there is a window beside it. */
static const bool *find_steps(Arena *arena, const Nest *nest, const unsigned *uses) {
    bool *is_step = NULL, has_window = false;
    for (size_t s = 0; s < nest->sizes.count; s++)
        has_window = has_window || (uses[s] & RAISES_TRIPS && name_suggests(nest->sizes.items[s].name, NAMED_WINDOW));
    for (size_t s = 0; s < nest->sizes.count; s++) {
        if (!(uses[s] & SCALES_ITERATOR) || uses[s] & RAISES_TRIPS || !(has_window || uses[s] & SCALES_TESTED) ||
            !name_suggests(nest->sizes.items[s].name, NAMED_STEP))
            continue;
        is_step = is_step ? is_step : ARENA_ARRAY(arena, bool, nest->sizes.count);
        is_step[s] = true;
    }
    return is_step;
}

static UseSurvey survey_nest(Arena *arena, const Nest *nest, const bool *is_step) {
    UseSurvey survey = {.uses = ARENA_ARRAY(arena, unsigned, nest->sizes.count),
                        .roles = ARENA_ARRAY(arena, SizeRole, nest->sizes.count),
                        .is_step = is_step};
    survey_body(&survey, &nest->body);
    for (size_t s = 0; s < nest->sizes.count; s++)
        if (size_followed(&nest->sizes.items[s]) != SIZE_MAX)
            survey.uses[size_followed(&nest->sizes.items[s])] |= survey.uses[s];
    return survey;
}

static bool is_argument_count(const Nest *nest, size_t s) {
    return s == 0 && nest->is_program && nest->sizes.items[s].loc.line == nest->loc.line;
}

SizeRole *roles_of(Arena *arena, const Nest *nest) {
    UseSurvey survey = survey_nest(arena, nest, NULL);
    const bool *is_step = find_steps(arena, nest, survey.uses);
    if (is_step)
        survey = survey_nest(arena, nest, is_step);
    for (size_t s = 0; s < nest->sizes.count; s++) {
        const Size *size = &nest->sizes.items[s];
        if (is_argument_count(nest, s))
            survey.uses[s] &= IN_TEST;
        /* A program that keeps a figure from each of its runs does not make their number large. */
        if (nest->is_program && (survey.uses[s] & (REPEATS_SOLVER | BOUNDS_INNER)) == REPEATS_SOLVER)
            survey.uses[s] &= ~(unsigned)(BOUNDS_DATA | BOUNDS_OUTERMOST);
        Role named = size->kind == SIZE_VARIABLE ? role_by_name(size->name) : ROLE_EXTENT;
        survey.roles[s].is_tested = survey.uses[s] & IN_TEST;
        survey.roles[s].role = is_step && is_step[s] ? ROLE_STEP : role_of_size(size, survey.uses[s], named);
    }
    find_groups((Grouping){.survey = &survey}, &nest->body);
    Widths widths = {survey.roles, .is_weighty = ARENA_ARRAY(arena, bool, nest->sizes.count)};
    bool has_extent = false, has_widths = false;
    for (size_t s = 0; s < nest->sizes.count; s++) {
        if (size_followed(&nest->sizes.items[s]) != SIZE_MAX && survey.roles[s].role == ROLE_EXTENT)
            survey.roles[size_followed(&nest->sizes.items[s])].role = ROLE_EXTENT;
        has_extent = has_extent || survey.roles[s].role <= ROLE_EXPONENT;
        has_widths = has_widths || survey.roles[s].role == ROLE_CHANNELS;
    }
    if (has_widths)
        find_weights(&widths, &nest->body);
    for (size_t s = 0; s < nest->sizes.count; s++) {
        const Size *size = &nest->sizes.items[s];
        SizeRole *role = &survey.roles[s];
        /* Whatever its name, the only count of things in memory is a large one. */
        if (!has_extent && !(survey.uses[s] & BOUNDS_PEERS) && (role->role == ROLE_FEW || role->role == ROLE_CHANNELS))
            role->role = ROLE_EXTENT;
        /* So is one that an outermost loop counts up to, though it divides, as it does where a tile defaults to it. */
        if (!has_extent && survey.uses[s] & BOUNDS_OUTERMOST && role_by_name(size->name) != ROLE_TILE &&
            (role->role == ROLE_TILE || role->role == ROLE_PARTS))
            role->role = ROLE_EXTENT;
        role->role = widths.is_weighty[s] ? ROLE_EXTENT : role->role;
        bool is_off = role->role == ROLE_FLAG && role->is_tested && name_suggests(size->name, NAMED_DIAGNOSTIC);
        role->is_by_name = (!size->fallback || size_followed(size) != SIZE_MAX) &&
                           (is_off || role->role != role_of_size(size, survey.uses[s], ROLE_EXTENT));
    }
    if (nest->is_program) {
        demote_book_keeping(nest, &survey);
        regard_trips(nest, survey.uses, survey.roles);
    }
    return survey.roles;
}
