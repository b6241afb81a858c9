#include "models/sizes/lengths.h"

#include "models/base/integer.h"
#include "models/base/map.h"
#include "models/sizes/followers.h"

#include <math.h>

enum { LEAST_GIVEN = 1000, CUBE_FACES = 6 };

typedef struct {
    size_t same_as;       /* the next size on the way to the one that stands for its class; itself if it does */
    int64_t given, least; /* of that class; 0 if there is none */
    const Array *packs;   /* the array that it gathers from beside a message, or NULL */
    bool does_more;       /* it also bounds a loop that packs nothing */
} Length;

typedef struct {
    Arena arena;
    const Nest *nest;
    const SizeRole *roles;
    Length *lengths;   /* for each size */
    size_t *walked_by; /* for each array: a size, plus 1; or 0 */
    Map communicating; /* by call; the nest stands for its own function */
} LengthSurvey;

static const void *call_key(const LengthSurvey *survey, const Node *node) {
    return node->call ? (const void *)node->call : survey->nest;
}

static size_t class_of(const LengthSurvey *survey, size_t s) {
    while (survey->lengths[s].same_as != s)
        s = survey->lengths[s].same_as;
    return s;
}

static void find_message(Node *node, void *context) {
    LengthSurvey *survey = context;
    if (node->kind == NODE_NOTE && node->note.code == NOTE_COMMUNICATION)
        map_put(&survey->arena, &survey->communicating, call_key(survey, node), node);
}

static bool walks(const Access *access, const Expr *iterator) {
    return expr_term_count(access->offset) == 1 && expr_term(access->offset, 0).monomial == iterator &&
           expr_term(access->offset, 0).coefficient == access->bytes;
}

static void survey_walks(LengthSurvey *survey, const NodeList *body, const Loop *loop, const Array **gathered) {
    VEC_EACH (node, *body) {
        if (node_body(*node))
            survey_walks(survey, node_body(*node), loop, gathered);
        const Access *access = (*node)->kind == NODE_ACCESS ? &(*node)->access : NULL;
        if (access && expr_has(access->offset, EXPR_DATA))
            *gathered = access->array;
        if (!access || !walks(access, loop->iterator))
            continue;
        size_t *other = &survey->walked_by[access->array->index], own = (size_t)loop->upper->value;
        if (*other)
            survey->lengths[class_of(survey, own)].same_as = class_of(survey, *other - 1);
        *other = own + 1;
    }
}

static void survey_loop(Node *node, void *context) {
    LengthSurvey *survey = context;
    const Loop *loop = node->kind == NODE_LOOP ? &node->loop : NULL;
    if (!loop || loop->upper->kind != EXPR_SIZE || loop->lower->kind != EXPR_CONSTANT ||
        survey->roles[loop->upper->value].role != ROLE_EXTENT ||
        survey->nest->sizes.items[loop->upper->value].kind != SIZE_VARIABLE)
        return;
    const Array *gathered = NULL;
    survey_walks(survey, &loop->body, loop, &gathered);
    Length *length = &survey->lengths[loop->upper->value];
    length->packs = gathered;
    length->does_more |= !gathered || !map_get(&survey->communicating, call_key(survey, node));
}

static int64_t value_of_class(const LengthSurvey *survey, size_t s) {
    const Length *length = &survey->lengths[class_of(survey, s)];
    return length->given >= LEAST_GIVEN ? length->given : length->least;
}

static int64_t fitted_value(const LengthSurvey *survey, size_t s) {
    const Length *length = &survey->lengths[s];
    size_t whole = length->packs && !length->does_more ? survey->walked_by[length->packs->index] : 0;
    int64_t value = value_of_class(survey, s), elements = whole ? value_of_class(survey, whole - 1) : 0;
    if (elements && class_of(survey, whole - 1) != class_of(survey, s))
        return int_min(value, CUBE_FACES * llround(pow((double)elements, 2.0 / 3)));
    return value;
}

void lengths_fit(const Nest *nest, Bindings *bindings, const SizeRole *roles) {
    size_t count = nest->sizes.count, extents = 0;
    for (size_t s = 0; s < count; s++)
        extents += roles[s].role == ROLE_EXTENT;
    if (extents < 2)
        return;
    LengthSurvey survey = {.nest = nest, .roles = roles};
    survey.lengths = ARENA_ARRAY(&survey.arena, Length, count);
    survey.walked_by = ARENA_ARRAY(&survey.arena, size_t, nest->arrays.count);
    for (size_t s = 0; s < count; s++)
        survey.lengths[s].same_as = s;
    nodes_walk(&nest->body, find_message, &survey);
    nodes_walk(&nest->body, survey_loop, &survey);
    for (size_t s = 0; s < count; s++) {
        Length *shared = &survey.lengths[class_of(&survey, s)];
        int64_t value = bindings->sizes[s].value;
        if (!size_is_open(nest, bindings, s))
            shared->given = int_max(shared->given, value);
        else if (!shared->least || value < shared->least)
            shared->least = value;
    }
    for (size_t s = 0; s < count; s++)
        if (size_is_open(nest, bindings, s))
            bindings->sizes[s].value = fitted_value(&survey, s);
    arena_release(&survey.arena);
}
