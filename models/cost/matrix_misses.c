#include "models/cost/matrix_misses.h"

#include "models/base/text.h"
#include "models/cost/instructions.h"
#include "models/cost/product.h"

/* Nests with less of the function's time are passed over. */
static const double least_time_share = 0.1;

static bool unit_takes(const Study *study, Precision precision) {
    Engine engine = machine_engine(&study->machine, precision, true);
    return engine.exists && engine.unit == UNIT_MATRIX && engine.precision == precision;
}

/* The widest that the unit takes and that is no wider than `precision`; failing that, the narrowest. */
static Precision nearest_taken(const Study *study, Precision precision) {
    Precision best = PRECISION_COUNT;
    for (int kind = 0; kind < 2 && best == PRECISION_COUNT; kind++)
        for (Precision other = 0; other < PRECISION_COUNT; other++)
            if ((precision_is_integer(other) == precision_is_integer(precision)) == !kind && unit_takes(study, other) &&
                (best == PRECISION_COUNT || precision_bits(best) > precision_bits(precision)))
                best = other;
    return best;
}

static Note miss(const Study *study, const Site *product, const char *reason, const char *remedy) {
    return note_new(NOTE_TARGET_CAVEAT, product->node->loc,
                    arena_printf(study->arena, "this sum of products misses the matrix unit: %s", reason), remedy);
}

static Note wrong_precision(const Study *study, const Site *product, Precision precision) {
    Arena *arena = study->arena;
    StringList taken = {0};
    for (Precision other = 0; other < PRECISION_COUNT; other++)
        if (unit_takes(study, other))
            VEC_PUSH(arena, taken, precision_name(other));
    Precision nearest = nearest_taken(study, precision);
    return miss(study, product,
                arena_printf(arena, "its factors are %s, and that of %s takes %s", precision_name(precision),
                             study->machine.target->name, strings_join(arena, &taken, ", ")),
                arena_printf(arena, "`--with '%s %s'` would reach it, with other rounding",
                             nearest == PRECISION_TF32 || precision_is_integer(precision) ? "compute" : "type",
                             precision_name(nearest)));
}

/* The note has no message if the product is no sum, or nothing would be gained. */
static Note explain(const Study *study, const Site *product, bool is_compute_bound) {
    const Contraction *whole = study->contractions[site_index(study->outline, product)];
    if (whole)
        return is_compute_bound ? wrong_precision(study, product, whole->precision) : (Note){0};
    Arena scratch = {0};
    Contraction shape = contraction_attempt(&scratch, study->outline, product, true);
    arena_release(&scratch);
    const Site *once = shape.factors[shape.columns != 0];
    if (!shape.depth || !(shape.rows | shape.columns) || !once)
        return (Note){0};
    const char *name = once->node->access.array->name;
    if (once->gathers && !(once->gathers & shape.depth) && !(shape.rows && shape.columns))
        return miss(study, product, arena_printf(study->arena, "data chooses the part of `%s` for each row", name),
                    "group the rows by that part, and loop over the parts and then over each one's rows");
    if (!is_compute_bound)
        return (Note){0};
    if (shape.rows && shape.columns)
        return miss(study, product, "its factors are its own earlier results",
                    "a blocked form, which updates with whole finished blocks, would reach it");
    return miss(study, product, arena_printf(study->arena, "each value of `%s` is used once", name),
                "several vectors at a time would reach it");
}

void matrix_misses_fill(const Study *study) {
    if (study->shapes || nearest_taken(study, PRECISION_FP32) == PRECISION_COUNT)
        return;
    VEC_EACH (nest, study->outline->scopes.items[0]->children) {
        const Cost *cost = study_cost(study, *nest);
        const Site *product = heaviest_product(study->outline, *nest);
        if (!(*nest)->tuned || !(*nest)->parent->tuned || !product || cost->expected.time_share < least_time_share ||
            cost->expected.seconds == 0)
            continue;
        Engine engine = operation_engine(study, product);
        if (engine.exists && engine.unit == UNIT_MATRIX)
            continue;
        Note note = explain(study, product, cost->roof.bound == BOUND_COMPUTE || !engine.exists);
        if (note.message)
            notes_add(study, product->scope, note);
    }
}
